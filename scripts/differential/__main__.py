"""Check that mc gives generated programs the meaning that gcc gives them.

    PYTHONPATH=scripts python3 -m differential --count 100
    PYTHONPATH=scripts python3 -m differential --generator corners --algo bmc --symbolic

gcc runs each program to get its checksum. mc must prove that checksum, and refute a changed one.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from . import corners
from .tally import summarise

HERE = Path(__file__).resolve().parent
MODELS = {"LP64": [], "ILP32": ["-m32", "-msse2", "-mfpmath=sse"]}
CSMITH = "--no-argc --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 4 --concise"
RUN_SECONDS = 0.2
# These say that the method gave up. Any other UNKNOWN is a gap or a fault in mc.
GIVING_UP = ("timeout", "memory limit")


def generate(generator: str, seed: int, folder: Path) -> str:
    if generator == "corners":
        return corners.program(seed)
    command = ["csmith", "--seed", str(seed), *CSMITH.split()]
    return "#define CSMITH\n" + subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def checksum(source: Path, model: str) -> int | None:
    """None if the program runs too long, as some of csmith's do."""
    binary = source.with_suffix("")
    subprocess.run(
        [
            "gcc",
            "-w",
            "-Wno-packed-bitfield-compat",
            "-Wno-psabi",
            "-fwrapv",
            "-I",
            HERE,
            *MODELS[model],
            source,
            "-o",
            binary,
            "-lm",
        ],
        check=True,
    )
    try:
        return int(subprocess.run([binary], check=True, capture_output=True, timeout=RUN_SECONDS).stdout)
    except subprocess.TimeoutExpired:
        return None


def verdict(source: Path, model: str, expected: int, args: argparse.Namespace) -> str:
    command = [args.mc, "verify", source, "--data-model", model, "-I", HERE, f"-DEXPECTED={expected}ULL", "--no-output"]
    # The checksum rests on gcc's order of evaluation, which only the competition's rules take for granted.
    command += ["--property", "unreach-call", "--algo", args.algo, "--timeout", str(args.timeout), "--threads", "1"]
    run = subprocess.run(command + ["-DSYMBOLIC"] * args.symbolic, check=False, capture_output=True, text=True)
    return (run.stdout.splitlines() or [run.stderr])[-1].removeprefix("Verification result: ")


def compare(source: Path, model: str, args: argparse.Namespace) -> tuple[str, str]:
    """The outcome, and what went wrong if anything did."""
    right = checksum(source, model)
    if right is None:
        return "ran too long under gcc", ""
    for expected, wanted in ((right, "TRUE"), (right ^ 1, "FALSE(unreach-call)")):
        answer = verdict(source, model, expected, args)
        if answer in (f"UNKNOWN ({reason})" for reason in GIVING_UP):
            return "undecided", ""
        if answer != wanted:
            return "disagreed", f"-DEXPECTED={expected}ULL gives {answer}"
    return "agreed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/debug/mc")
    parser.add_argument("--generator", choices=["csmith", "corners"], help="both in turn by default")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--algo", default="auto", help="auto runs the interpreter first; bmc uses the formulas")
    parser.add_argument("--symbolic", action="store_true", help="hide the corner programs' inputs from simplification")
    parser.add_argument("--timeout", type=int, default=20, help="seconds for each run of mc")
    parser.add_argument("--keep", type=Path, default=Path("target/differential"), help="for programs that disagree")
    args = parser.parse_args()

    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(args.seed, args.seed + args.count):
            generator = args.generator or ("corners", "csmith")[seed % 2]
            source = Path(scratch) / f"{generator}-{seed}.c"
            source.write_text(generate(generator, seed, Path(scratch)))
            for model in MODELS:
                outcome, fault = compare(source, model, args)
                outcomes[f"{generator}, {model}: {outcome}"] += 1
                if fault:
                    args.keep.mkdir(parents=True, exist_ok=True)
                    print(f"{shutil.copy(source, args.keep)} ({model}): {fault}", flush=True)
    return summarise(outcomes)


if __name__ == "__main__":
    sys.exit(main())
