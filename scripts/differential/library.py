"""Check mc's models of the C library against glibc.

    PYTHONPATH=scripts python3 -m differential.library --count 300

Of a correct program, mc must prove that it has no undefined behaviour, and must find the run that it has under glibc.
A careless program that AddressSanitizer or UndefinedBehaviorSanitizer stops must not be TRUE.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from . import library_calls
from .tally import summarise

HERE = Path(__file__).resolve().parent
MODELS = {"LP64": [], "ILP32": ["-m32", "-msse2", "-mfpmath=sse"]}
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover", "-static-libasan"]
ENVIRONMENT = {"SET": "value", "ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}
GIVING_UP = ("UNKNOWN (timeout)", "UNKNOWN (memory limit)")

# How a program came out, and what went wrong if anything did.
Outcome = tuple[str, str]


def run_natively(source: Path, flags: list[str], rng: Random) -> subprocess.CompletedProcess[str]:
    binary = source.with_suffix("")
    subprocess.run(["gcc", "-w", "-I", HERE, "-DRECORD", *flags, source, "-o", binary, "-lm"], check=True)
    given = library_calls.standard_input(rng)
    return subprocess.run(
        [binary], check=False, input=given, capture_output=True, text=True, errors="replace", env=ENVIRONMENT
    )


def verdict(source: Path, options: list[str], args: argparse.Namespace) -> str:
    command = [args.mc, "verify", source, "-I", HERE, "--no-output", "--timeout", str(args.timeout), *options]
    run = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace")
    return (run.stdout.splitlines() or [run.stderr])[-1].removeprefix("Verification result: ")


def check_correct(source: Path, rng: Random, args: argparse.Namespace) -> Outcome:
    model = rng.choice(list(MODELS))
    # gcc computes some calls itself, with results of its own.
    run = run_natively(source, MODELS[model] + rng.choice([[], ["-fno-builtin"]]), rng)
    run.check_returncode()
    outcome = "correct: agreed"
    for defines, wanted in (([], "TRUE"), ([f"-DSEEN={run.stderr}"], "FALSE(unreach-call)")):
        options = ["--data-model", model, *defines]
        answer = verdict(source, options, args)
        if answer in GIVING_UP:
            outcome = "correct: undecided"
        elif answer != wanted:
            return "correct: disagreed", f"{' '.join(options)} gives {answer}"
    return outcome, ""


def check_careless(source: Path, rng: Random, args: argparse.Namespace) -> Outcome:
    if run_natively(source, [*SANITIZERS, "-fno-builtin"], rng).returncode == 0:
        return "careless: not reported", ""
    answer = verdict(source, [], args)
    if answer.startswith("FALSE"):
        return "careless: agreed", ""
    if answer in GIVING_UP:
        return "careless: undecided", ""
    return "careless: disagreed", f"a sanitizer stops it, and mc gives {answer}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/debug/mc")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--timeout", type=int, default=20, help="seconds for each run of mc")
    parser.add_argument("--keep", type=Path, default=Path("target/differential"), help="for programs that disagree")
    args = parser.parse_args()

    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(args.seed, args.seed + args.count):
            rng, is_careless = Random(seed), seed % 2 == 1
            source = Path(scratch) / f"library-{seed}.c"
            source.write_text(library_calls.program(rng, is_careless))
            outcome, fault = (check_careless if is_careless else check_correct)(source, rng, args)
            outcomes[outcome] += 1
            if fault:
                args.keep.mkdir(parents=True, exist_ok=True)
                print(f"{shutil.copy(source, args.keep)}: {fault}", flush=True)
    return summarise(outcomes)


if __name__ == "__main__":
    sys.exit(main())
