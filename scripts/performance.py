#!/usr/bin/env python3
"""Print the table of docs/performance.md, and draw its quantile plot.

INDEX is a table with tabs and the columns yml, program, category, property, expected_verdict, data_model and sets. Its
paths are relative to it, and c/properties beside it holds the property files. Each verifier's runs are kept as
RESULTS/NAME.tsv, and a table that is there already is used as it is.
"""

from __future__ import annotations

import argparse
import csv
import re
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt

Row = dict[str, str]
# The seconds of each task that was decided rightly.
Times = dict[str, float]

ENGINES = ("auto", "predicate", "impact", "trace-abstraction")
CBMC_BOUNDS = (2, 6, 12, 21, 40, 200, 1025, 1 << 28)
ONE_CORE = ("taskset", "-c", "0")


def read_table(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def run_mc(algo: str, arguments: argparse.Namespace, task: Row) -> str | None:
    folder = arguments.index.parent
    question = ["--property", folder / f"c/properties/{task['property']}.prp", "--data-model", task["data_model"]]
    options = ["--algo", algo, "--timeout", str(arguments.timeout), "--output-dir", arguments.results / "output"]
    command = [*ONE_CORE, arguments.mc, "verify", folder / task["program"], *question, *options]
    return {0: "true", 10: "false"}.get(subprocess.run(command, check=False, capture_output=True).returncode)


def run_cbmc(arguments: argparse.Namespace, task: Row) -> str | None:
    """Raises the bound until an assertion fails, or until no unwinding assertion does."""
    deadline = time.monotonic() + arguments.timeout
    options = ["--32" if task["data_model"] == "ILP32" else "--64", "--no-standard-checks", "--unwinding-assertions"]
    command = [*ONE_CORE, *shlex.split(arguments.cbmc), arguments.index.parent / task["program"], *options]
    for bound in CBMC_BOUNDS:
        try:
            left = deadline - time.monotonic()
            run = subprocess.run([*command, "--unwind", str(bound)], check=False, capture_output=True, timeout=left)
        except subprocess.TimeoutExpired:
            return None
        if re.search(rb"^\[\S+\.assertion\.\d+\].*: FAILURE$", run.stdout, re.MULTILINE):
            return "false"
        if run.returncode != 10:
            return "true" if run.returncode == 0 else None
    return None


def measure(kept: Path, tasks: list[Row], verify: Callable[[Row], str | None]) -> list[Row]:
    if not kept.exists():
        lines = ["yml\toutcome\tseconds\n"]
        for task in tasks:
            start = time.monotonic()
            verdict = verify(task)
            outcome = "unknown" if verdict is None else "correct" if verdict == task["expected_verdict"] else "wrong"
            lines.append(f"{task['yml']}\t{outcome}\t{time.monotonic() - start:.3f}\n")
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text("".join(lines))
    return read_table(kept)


def print_table(tasks: list[Row], runs: dict[str, list[Row]], times: dict[str, Times]) -> None:
    def line(*cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |")

    def slowness(other: Times) -> str:
        both = other.keys() & times["auto"].keys()
        medians = [statistics.median(side[name] for name in both) for side in (other, times["auto"])]
        return f"{medians[0] / medians[1]:.1f}"

    line("", "Tasks", *runs)
    print("|---" * (len(runs) + 2) + "|")
    for category in sorted({task["category"] for task in tasks}):
        names = {task["yml"] for task in tasks if task["category"] == category}
        line(category.split("-")[1], len(names), *(len(names & own.keys()) for own in times.values()))
    line("**Decided**", len(tasks), *(f"**{len(own)}**" for own in times.values()))
    line("Wrong", "", *(sum(row["outcome"] in ("wrong", "crash") for row in rows) for rows in runs.values()))
    line("Median seconds", "", *(f"{statistics.median(own.values()):.2f}" for own in times.values()))
    line("Median over auto's, where both decide", "", *map(slowness, times.values()))


def plot(times: dict[str, Times], file: Path) -> None:
    plt.style.use("tableau-colorblind10")
    figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
    for name, own in times.items():
        style = "-" if name in ENGINES else "--"
        axes.plot(range(1, len(own) + 1), sorted(own.values()), style, label=name)
    axes.set(xlabel="Tasks decided", ylabel="Seconds for each, at most", yscale="log")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--set", default="reach", help="a name in the column `sets`")
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--cbmc", help="the command that starts CBMC, to run it too")
    parser.add_argument("--recorded", type=Path, help="others' runs: a table of yml, peer, outcome and seconds")
    parser.add_argument("--timeout", type=int, default=30, help="seconds for each run")
    parser.add_argument("--results", type=Path, default=Path("results/performance"))
    parser.add_argument("--plot", type=Path, default=Path("docs/quantiles.png"))
    arguments = parser.parse_args()
    tasks = [task for task in read_table(arguments.index) if arguments.set in task["sets"].split(",")]
    verifiers = {algo: partial(run_mc, algo, arguments) for algo in ENGINES}
    if arguments.cbmc:
        verifiers["CBMC"] = partial(run_cbmc, arguments)
    runs = {name: measure(arguments.results / f"{name}.tsv", tasks, verify) for name, verify in verifiers.items()}
    chosen = {(task["yml"], task["property"]) for task in tasks}
    for row in read_table(arguments.recorded) if arguments.recorded else []:
        if (row["yml"], row["property"]) in chosen and row["peer"] not in map(str.lower, verifiers):
            runs.setdefault(f"{row['peer']} (recorded)", []).append(row)
    times = {
        name: {row["yml"]: float(row["seconds"]) for row in rows if row["outcome"] == "correct"}
        for name, rows in runs.items()
    }
    print_table(tasks, runs, times)
    plot(times, arguments.plot)


if __name__ == "__main__":
    main()
