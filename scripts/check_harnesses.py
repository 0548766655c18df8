#!/usr/bin/env python3
"""Run the harness of each failing case with the command in its first comment, and see that it shows the fault.

INDEX is a table with the columns file, arguments and expected. This prints each harness that shows nothing, and then
the counts.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

SECONDS = 30
# The exit code of `timeout`, which ends the whole process group.
TIMED_OUT = 124
# These faults show when the program has not ended after a shorter time.
ENDLESS, PATIENCE = ("no-deadlock", "termination"), 1
SANITIZER = r"runtime error: |ERROR: AddressSanitizer"
# What the program or its checker says when it shows each fault.
SYMPTOMS = {
    "assertion": "Assertion|assertion fails|is called",
    "unreach-call": "Assertion|assertion fails|is called",
    "abort": "Aborted|Illegal instruction|is called",
    "no-overflow": "runtime error: .*(overflow|cannot be represented|left shift of)",
    "division-by-zero": "runtime error: division by zero",
    "valid-shift": "runtime error: shift",
    "valid-free": "AddressSanitizer: (attempting|SEGV)",
    "valid-memtrack": "(definitely|indirectly|possibly) lost in loss record",
    "valid-memcleanup": "in loss record",
    "initialised": "uninitialised",
    "no-data-race": "ThreadSanitizer: data race",
}


def replay(harness: Path, label: str, folder: Path, moved: Sequence[str] = ()) -> str:
    """Gives `shown`, `unchecked` if the harness says that no sanitizer can show the fault, or else what went wrong.

    `moved` are files of the program that have been copied into the folder since.
    """
    text = harness.read_text(errors="replace")
    for file in moved:
        text = text.replace(file, Path(file).name)
    build, _, start = text.splitlines()[2].removeprefix(" *").rpartition(" && ")
    if start.startswith("valgrind"):
        # Valgrind starts a 32-bit program only with the debugging symbols of the 32-bit loader.
        build = build.replace(" -m32", "")

    def run(command: str, seconds: int = SECONDS) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["timeout", str(seconds), "bash", "-c", f"{command}; exit $?"],
            cwd=folder,
            check=False,
            capture_output=True,
            text=True,
            errors="replace",
        )

    built = run(build)
    if built.returncode != 0:
        return f"gcc fails: {built.stderr[-300:]}"
    done = run(start, PATIENCE if label in ENDLESS else SECONDS)
    if done.returncode == TIMED_OUT:
        return "shown" if label in ENDLESS else "it does not end"
    if done.returncode != 0 and re.search(SYMPTOMS.get(label, SANITIZER), done.stderr):
        return "shown"
    if "No sanitizer has a check" in text:
        return "unchecked"
    return f"exit {done.returncode}; {'unforced; ' if 'cannot force' in text else ''}{done.stderr[:200]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path, metavar="INDEX")
    parser.add_argument("--mc", default="target/release/mc", type=os.path.abspath)
    arguments = parser.parse_args()
    with arguments.index.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["expected"].startswith("FALSE")]
    counts: Counter[str] = Counter()
    for row in rows:
        with tempfile.TemporaryDirectory() as output:
            options = [*shlex.split(row["arguments"]), "--cpu-limit=10", "--json", f"--output-dir={output}"]
            command = [arguments.mc, "verify", row["file"], *options]
            done = subprocess.run(command, cwd=arguments.index.parent, check=False, capture_output=True, text=True)
            violation = json.loads(done.stdout or "{}").get("violation")
            if not violation:
                counts["not FALSE"] += 1
                continue
            outcome = replay(Path(output, "harness.c"), violation["label"], arguments.index.parent)
        is_good = outcome in ("shown", "unchecked")
        counts[outcome if is_good else "not shown"] += 1
        if outcome != "shown":
            print(f"{row['file']} {row['arguments']}: {violation['message']}: {outcome.strip()}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())))
    return int(counts["not shown"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
