#!/usr/bin/env python3
"""Prove uthash's list macros for lists of any length, and find a fault that is planted in each kind of list.

    scripts/utlist.py --mc target/release/mc

The sources are Debian's, and are unpacked once under --cache. Exits 1 if a verdict is not the expected one.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from planted import Run, are_as_expected
from source_packages import unpacked

HARNESS = Path(__file__).resolve().parent.parent / "benchmarks/utlist/harness.c"
# For each kind of list, a statement to leave out of its deletion, and what then fails.
FAULTS = {
    "LL": ("_tmp->next = (del)->next;", "valid-deref"),
    "DL": ("(head)->prev = (del)->prev;", "valid-deref"),
    "CDL": ("if ((del) == (head)) (head)=(del)->next;", "assertion"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/mc-utlist")
    parser.add_argument("--timeout", default="120", metavar="SECONDS")
    arguments = parser.parse_args()
    runs = [Run(kind, "TRUE", (f"-DKIND={kind}",)) for kind in FAULTS]
    runs += [
        Run(f"{kind} with a link left out", f"FALSE({label})", (f"-DKIND={kind}",), (statement, ""))
        for kind, (statement, label) in FAULTS.items()
    ]
    command = [arguments.mc, "verify", HARNESS, "--property=all", "--no-output", f"--timeout={arguments.timeout}"]
    return int(not are_as_expected(runs, unpacked("uthash", arguments.cache, "src/utlist.h"), command))


if __name__ == "__main__":
    raise SystemExit(main())
