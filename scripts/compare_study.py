#!/usr/bin/env python3
"""Run `mc compare` on many tasks, and print the tables of docs/impact-vs-trace-abstraction.md."""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

# For each task, the rows of `mc compare --json` by name.
Results = dict[str, dict[str, Any]]

SETTINGS = {
    # Every row gets the same interpolants for the same trace, and nothing but its own way of reusing them.
    "plain": ["--interpolants", "plain"],
    # The rows predicate, impact and trace-abstraction are the engines of `mc verify`.
    "verify": ["--forced-covering"],
}


def compare(task: Path, setting: str, arguments: argparse.Namespace) -> dict[str, Any]:
    """Rows are kept in the results folder, so that a study can be stopped and taken up again."""
    kept: Path = arguments.results / setting / f"{task.parent.name}--{task.stem}.json"
    if not kept.exists():
        print(setting, task, file=sys.stderr)
        command = [arguments.mc, "compare", task, "--cpu-limit", arguments.cpu_limit]
        run = subprocess.run(
            [*command, *SETTINGS[setting], "--json", "--no-output"], check=False, capture_output=True, text=True
        )
        if run.returncode not in (0, 10, 20):
            sys.exit(f"{task}: {run.stderr}")
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(run.stdout)
    return {row["algo"]: row for row in json.loads(kept.read_text())}


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    print("", "| " + " | ".join(header) + " |", "|---" * len(header) + "|", sep="\n")
    for row in rows:
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")


def decided(results: Results, *methods: str) -> list[dict[str, Any]]:
    return [rows for rows in results.values() if all(rows[method]["verdict"] != "UNKNOWN" for method in methods)]


def total(tasks: list[dict[str, Any]], method: str, field: str) -> Any:
    return sum(rows[method][field] for rows in tasks)


def print_engines(results: Results) -> None:
    methods = list(next(iter(results.values())))
    common = decided(results, *(method for method in methods if method != "impact-1"))
    table = []
    for method in methods:
        own = [rows[method] for rows in results.values()]
        counts = [sum(row["verdict"] == verdict for row in own) for verdict in ("TRUE", "FALSE")]
        unsound = sum(row.get("reason") == "unsound covering" for row in own)
        costs = [total(common, method, field) for field in ("refinements", "solver_queries", "cpu_seconds")]
        table.append([f"`{method}`", *counts, unsound, *costs])
    print(f"\n{len(results)} tasks; the costs are totals over the {len(common)} that every sound row decides.")
    print_table(["Row", "TRUE", "FALSE", "Unsound coverings", "Refinements", "Queries", "CPU seconds"], table)
    engines = ("predicate", "impact", "trace-abstraction")
    for name, rows in results.items():
        deciding = [engine for engine in engines if rows[engine]["verdict"] != "UNKNOWN"]
        if 0 < len(deciding) < len(engines):
            print(f"- {name}: only {', '.join(deciding)}")


def print_coverings(results: Results) -> None:
    tasks = decided(results, "impact", "impact-2")
    fields = ["states", "coverings_made", "coverings_undone", "refinements", "implication_checks", "solver_queries"]
    table = []
    for field in fields:
        pairs = [(rows["impact"][field], rows["impact-2"][field]) for rows in tasks]
        sums = [total(tasks, method, field) for method in ("impact", "impact-2")]
        ratio = statistics.geometric_mean((second + 1) / (first + 1) for first, second in pairs)
        fewer, more = sum(second < first for first, second in pairs), sum(second > first for first, second in pairs)
        table.append([f"`{field}`", *sums, ratio, fewer, len(pairs) - fewer - more, more])
    print(f"\nVariation 2 against IMPACT, on the {len(tasks)} tasks that both decide.")
    print_table(["Count", "IMPACT", "Variation 2", "Mean ratio", "Fewer", "As many", "More"], table)


def print_refutations(results: Results) -> None:
    table = []
    for other in ("trace-abstraction-canonical", "trace-abstraction"):
        pairs = [
            (rows[other]["refinements"], rows["impact-3"]["refinements"])
            for rows in decided(results, other, "impact-3")
        ]
        pairs = [pair for pair in pairs if all(pair)]
        ratios = [own / theirs for theirs, own in pairs]
        fit = statistics.linear_regression(*([math.log(count) for count in side] for side in zip(*pairs, strict=True)))
        spread = [min(ratios), statistics.median(ratios), max(ratios)]
        table.append([f"`{other}`", len(pairs), ratios.count(1), *spread, fit.slope, max(map(max, pairs))])
    print("\nVariation 3's refutations over those of trace abstraction, where both decide and refute.")
    print_table(["Against", "Tasks", "Equal", "Least", "Median", "Greatest", "Exponent", "Most refutations"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path, metavar="TASK", help="an SV-COMP task definition")
    parser.add_argument("--mc", default="mc")
    parser.add_argument("--cpu-limit", default="1", help="seconds for each row")
    parser.add_argument("--results", type=Path, default=Path("target/compare-study"), help="where rows are kept")
    arguments = parser.parse_args()
    for setting, options in SETTINGS.items():
        results = {task.stem: compare(task, setting, arguments) for task in arguments.tasks}
        print(f"\n## {' '.join(options)}")
        print_engines(results)
        if "--forced-covering" not in options:
            print_coverings(results)
        print_refutations(results)


if __name__ == "__main__":
    main()
