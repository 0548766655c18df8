#!/usr/bin/env python3
"""Count the certificates that a second solver confirms, on the safe tasks of a set.

    scripts/recheck.py INDEX reach                 mc verify, and then mc recheck
    scripts/recheck.py INDEX reach --kept FOLDER   only mc recheck, on the runs that were kept there
    scripts/recheck.py INDEX reach --cvc5          cvc5 on the obligations, in place of Z3

INDEX is a table with tabs and the columns yml, program, property, expected_verdict, data_model and sets. Its paths are
relative to it, and c/properties beside it holds the property files. A kept run is the working folder of mc verify, as
FOLDER/YML.PROPERTY. The exit code is 1 if a certificate is refuted or a check fails.
"""

from __future__ import annotations

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

Row = dict[str, str]

CERTIFICATE = Path("mc-output/certificate.json")
OUTCOMES = ("confirmed", "timed out", "refuted", "failed")
LIMITS = ("timeout", "memory limit")


@dataclass
class Check:
    outcome: str
    detail: str
    seconds: float = 0.0
    # Whether the proof is a single run, which the interpreter checks.
    needs_no_solver: bool = False


def read_tasks(index: Path, name: str) -> list[Row]:
    with index.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [row for row in rows if name in row["sets"].split(",") and row["expected_verdict"] == "true"]


def run(command: list[str], folder: Path, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, check=False, capture_output=True, text=True, errors="replace", timeout=timeout
    )


def verify(arguments: argparse.Namespace, task: Row, folder: Path) -> None:
    root = arguments.index.resolve().parent
    source = root / task["program"]
    program = shutil.copyfile(source, folder / f"input{source.suffix}")
    question = ["--property", str(root / f"c/properties/{task['property']}.prp"), "--data-model", task["data_model"]]
    run([arguments.mc, "verify", program.name, *question, "--threads=1", f"--timeout={arguments.timeout}"], folder)


def restore(kept: Path, folder: Path) -> None:
    """Copies a kept run. Its working folder is gone, so the certificate's paths into that become relative."""
    if not (kept / CERTIFICATE).exists():
        return
    shutil.copytree(kept, folder, dirs_exist_ok=True)
    text = (folder / CERTIFICATE).read_text(encoding="utf-8")
    prefix = json.dumps(json.loads(text)["invocation"]["directory"] + "/", ensure_ascii=False).removesuffix('"')
    (folder / CERTIFICATE).write_text(text.replace(prefix, '"'), encoding="utf-8")


def ask_z3(arguments: argparse.Namespace, folder: Path, *options: str) -> Check:
    command = [arguments.mc, "recheck", str(CERTIFICATE), "--no-output", "--json", *options]
    process = run([*command, f"--timeout={arguments.recheck_timeout}"], folder)
    try:
        result = json.loads(process.stdout)
    except json.JSONDecodeError:
        return Check("failed", f"exit {process.returncode}: {' '.join(process.stderr.split())[:200]}")
    seconds = result["statistics"]["seconds"]
    if result["verdict"] == "TRUE":
        return Check("confirmed", result["proof"]["method"], seconds, result["proof"]["checked_with"] == "interpreter")
    reason = result["reason"]
    if reason in LIMITS:
        return Check("timed out", reason, seconds)
    return Check("refuted" if reason.startswith("the certificate does not show") else "failed", reason, seconds)


def ask_cvc5(arguments: argparse.Namespace, folder: Path) -> Check:
    """Z3's check writes the obligations, even if it then runs out of time."""
    dump = folder / "obligations"
    first = ask_z3(arguments, folder, "--dump-smt", str(dump))
    scripts = sorted(dump.glob("obligation-*.smt2"))
    if not scripts:
        return first
    start = time.monotonic()
    for script in scripts:
        left = start + arguments.recheck_timeout - time.monotonic()
        try:
            # Without --fp-exp, cvc5 refuses the format of long double.
            process = run([arguments.cvc5, "--fp-exp", str(script)], folder, left)
        except subprocess.TimeoutExpired:
            return Check("timed out", script.name, time.monotonic() - start)
        answer = " ".join((process.stdout or process.stderr).split())[:200]
        if answer != "unsat":
            return Check(
                "refuted" if answer == "sat" else "failed", f"{script.name}: {answer}", time.monotonic() - start
            )
    return Check("confirmed", f"{len(scripts)} obligations", time.monotonic() - start, first.needs_no_solver)


def check(arguments: argparse.Namespace, task: Row) -> Check | None:
    """`None` if mc verify has not proved the task."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if arguments.kept:
            restore(arguments.kept / f"{task['yml']}.{task['property']}", folder)
        else:
            verify(arguments, task, folder)
        if not (folder / CERTIFICATE).exists():
            return None
        found = ask_cvc5(arguments, folder) if arguments.cvc5 else ask_z3(arguments, folder)
    if found.outcome != "confirmed" or arguments.verbose:
        print(f"{found.outcome:9} {found.seconds:6.1f} s  {task['yml']}  {found.detail}", flush=True)
    return found


def executable(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return str(Path(path).absolute())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("set", help="a name from the index's column `sets`")
    parser.add_argument("--mc", type=executable, default="target/release/mc")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--timeout", type=float, default=30, help="seconds for mc verify")
    parser.add_argument("--recheck-timeout", type=float, default=60, help="seconds for each certificate")
    parser.add_argument("--kept", type=Path, metavar="FOLDER", help="check the runs in this folder")
    parser.add_argument("--cvc5", type=executable, nargs="?", const="cvc5", metavar="PROGRAM", help="ask cvc5")
    parser.add_argument("--verbose", action="store_true", help="list the confirmed tasks too")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    tasks = read_tasks(arguments.index, arguments.set)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        checks = [found for found in pool.map(partial(check, arguments), tasks) if found]
    if not checks:
        sys.exit(f"none of the {len(tasks)} safe tasks of {arguments.set} has a certificate")
    counts = Counter(found.outcome for found in checks)
    print(f"{arguments.set}: {len(checks)} of {len(tasks)} safe tasks have a certificate")
    for outcome in OUTCOMES:
        print(f"{counts[outcome]:5} {outcome} ({counts[outcome] / len(checks):.0%})")
    print(f"{sum(found.needs_no_solver for found in checks):5} of the confirmed are single runs, and need no solver")
    return int(counts["refuted"] + counts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
