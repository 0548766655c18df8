#!/usr/bin/env python3
"""Print the table of docs/coverage.md: our coverage on the tasks of Hailer's study, beside the published figures."""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

MEASURES = ("visited_lines", "visited_variables", "predicate_abstraction_variables", "predicate_considered_locations")
# Percentages for the four measures with predicate analysis, then visited lines with value analysis.
PUBLISHED = {
    "array_doub_access_init_const": (85, 100, 67, 45, None),
    "brs1f": (96, 100, 50, 21, None),
    "zero_sum_const1": (67, 100, 60, 23, None),
    "diamond_2-1": (96, 100, 50, 28, None),
    "jain_5-2": (91, 100, 100, 75, None),
    "num_conversion_2": (88, 100, 60, 70, None),
    "kbfiltr_simpl1": (99, 100, 0, 25, 94),
    "s3_srvr_1b": (94, 100, 75, 22, 91),
    "test_locks_7": (97, 100, 0, 26, 97),
    "multivar_1-1": (80, 100, 100, 78, None),
    "nested_1b": (100, 100, 100, 86, 88),
    "simple_vardep_1": (83, 100, 100, 76, None),
}


def verify(task: Path, algo: str, arguments: argparse.Namespace) -> Any:
    command = [arguments.mc, "verify", task, "--algo", algo, "--timeout", arguments.timeout, "--json", "--no-output"]
    return json.loads(subprocess.run(command, check=False, capture_output=True, text=True).stdout)


def percent(result: Any, measure: str) -> str:
    ratio = result["coverage"].get(measure)
    return "-" if ratio is None else str(round(100 * ratio["covered"] / ratio["total"]) if ratio["total"] else 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path, help="the folder c/ of a checkout of sv-benchmarks")
    parser.add_argument("--mc", default="mc")
    parser.add_argument("--timeout", default="30", help="seconds for each run")
    arguments = parser.parse_args()
    print(
        "| Task | Verdict | Lines | Variables | Abstraction variables | Considered locations | Lines, value analysis |"
    )
    print("|---" * 7 + "|")
    for name, published in PUBLISHED.items():
        task = min([*arguments.benchmarks.glob(f"*/{name}.yml"), *arguments.benchmarks.glob(f"*/{name}.cil.yml")])
        result = verify(task, "predicate", arguments)
        ours = [percent(result, measure) for measure in MEASURES]
        ours.append(percent(verify(task, "value", arguments), "visited_lines") if published[-1] else "")
        cells = [
            f"{own} ({theirs})" if theirs is not None else own for own, theirs in zip(ours, published, strict=True)
        ]
        print(f"| {name} | {result['verdict']} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
