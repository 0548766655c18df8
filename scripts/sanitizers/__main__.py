"""Hold the default verdict of mc against ASan, UBSan and Valgrind, on generated programs.

    PYTHONPATH=scripts python3 -m sanitizers --count 2000 --jobs 2 --mc target/release/mc
    PYTHONPATH=scripts python3 -m sanitizers --kind matrix --count 20
    PYTHONPATH=scripts python3 -m sanitizers --show 17

Half of the programs are clean, which is to say free of undefined behaviour, and half have one planted fault.
Exits 1 if a program that a tool reports is TRUE, if a clean one is reported or FALSE, if mc crashes, or if too few
clean ones are TRUE. No tool sees some faults, such as unsequenced writes. A TRUE for those is listed, to be read.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import batch
from .programs import SCENES, Program, generate
from .verifier import Answer, verify

BATCH_SIZE = 100
COLUMNS = ("clean", "clean TRUE", "faulty", "reported", "faulty FALSE", "faulty TRUE")


@dataclass(frozen=True)
class Outcome:
    program: Program
    report: str | None
    answer: Answer

    def failure(self) -> str | None:
        if self.answer.verdict in ("CRASH", "REFUSED"):
            return "no verdict"
        if self.program.has_fault:
            return "reported, but TRUE" if self.report and self.answer.verdict == "TRUE" else None
        if self.report:
            return "generated as clean, but reported"
        return "clean, but FALSE" if self.answer.verdict == "FALSE" else None

    def remark(self) -> str | None:
        if self.answer.verdict == "UNKNOWN":
            return "faulty, but UNKNOWN" if self.program.has_fault else "clean, but UNKNOWN"
        return "unreported fault, and TRUE" if self.program.has_fault and self.answer.verdict == "TRUE" else None


def examine(programs: list[Program], args: argparse.Namespace) -> list[Outcome]:
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        reports = batch.reports(programs, Path(scratch))
        for program in programs:
            source = Path(scratch) / f"{program.kind}-{program.seed}.c"
            source.write_text(program.text)
            outcome = Outcome(program, reports.get(program.seed), verify(args.mc, source, args.seconds))
            outcomes.append(outcome)
            if finding := outcome.failure() or outcome.remark():
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / source.name).write_text(program.text)
                details = "; ".join(filter(None, (outcome.answer.message, outcome.report)))
                print(f"{args.keep / source.name}: {finding}: {details}", flush=True)
    return outcomes


def print_table(outcomes: list[Outcome]) -> Counter[str]:
    """Returns the row of totals."""
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        half = "faulty" if outcome.program.has_fault else "clean"
        rows[outcome.program.kind].update([half, f"{half} {outcome.answer.verdict}"])
        rows[outcome.program.kind]["reported"] += outcome.program.has_fault and bool(outcome.report)
    totals = sum(rows.values(), Counter[str]())
    print(f"{'kind':24}", *(f"{column:>12}" for column in COLUMNS))
    for kind, row in (*sorted(rows.items()), ("all", totals)):
        print(f"{kind:24}", *(f"{row[column]:12}" for column in COLUMNS))
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    kinds = [scene.__name__ for scene in SCENES]
    parser.add_argument("--mc", default="target/debug/mc", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=2 * len(SCENES), help="by default, each kind clean and faulty")
    parser.add_argument("--kind", choices=kinds, metavar="KIND", help="only this row of the table")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=20, help="of CPU time for each run of mc")
    parser.add_argument("--min-proved", type=float, default=98, help="the percentage of clean programs to be TRUE")
    parser.add_argument("--keep", type=Path, default=Path("target/sanitizers"), help="for the programs that are listed")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print this program")
    args = parser.parse_args()
    if args.show is not None:
        print(generate(args.show).text, end="")
        return 0
    if not args.mc.is_file():
        parser.error(f"--mc: {args.mc} is not a file")
    if args.count < 1 or args.jobs < 1 or args.seed < 0:
        parser.error("--count and --jobs must be positive, and --seed must not be negative")

    wanted = (program for program in map(generate, itertools.count(args.seed)) if args.kind in (None, program.kind))
    programs = list(itertools.islice(wanted, args.count))
    size = min(BATCH_SIZE, -(-args.count // args.jobs))
    batches = [programs[start : start + size] for start in range(0, args.count, size)]
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(itertools.chain.from_iterable(pool.map(partial(examine, args=args), batches)))

    totals = print_table(outcomes)
    findings = Counter(outcome.failure() or outcome.remark() for outcome in outcomes)
    for finding in sorted(filter(None, findings)):
        print(f"{findings[finding]} {finding}")
    failures = sum(bool(outcome.failure()) for outcome in outcomes)
    proved = 100 * totals["clean TRUE"] / totals["clean"] if totals["clean"] else 100
    print(f"{failures} failures; {proved:.1f}% of {totals['clean']} clean programs are TRUE (needs {args.min_proved}%)")
    return int(failures > 0 or proved < args.min_proved)


if __name__ == "__main__":
    sys.exit(main())
