"""Check that mc gives generated programs the meaning that gcc gives them.

    PYTHONPATH=scripts python3 -m differential --count 100
    PYTHONPATH=scripts python3 -m differential --generator corners --algo bmc --symbolic
    PYTHONPATH=scripts python3 -m differential --target arm --target riscv64

gcc runs each program to get its checksum. mc must prove that checksum, and refute a changed one.
A target other than x86 needs its gcc and qemu-user.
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
from .targets import TARGETS, Target

HERE = Path(__file__).resolve().parent
CSMITH = "--no-argc --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 4 --concise"
RUN_SECONDS = 0.2
# These say that the method gave up. Any other UNKNOWN is a gap or a fault in mc.
GIVING_UP = ("timeout", "memory limit")


def generate(generator: str, seed: int, folder: Path, target: Target) -> str:
    if generator == "corners":
        return target.adapt(corners.program(seed, target.left_out()))
    command = ["csmith", "--seed", str(seed), *CSMITH.split()]
    return "#define CSMITH\n" + subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def checksum(source: Path, target: Target) -> int | None:
    """None if the program runs too long, as some of csmith's do."""
    binary = source.with_suffix("")
    flags = ["-w", "-Wno-packed-bitfield-compat", "-Wno-psabi", "-fwrapv", "-I", str(HERE)]
    libraries = ["-lm"] if target.has_library else [str(HERE / "start.c"), "-lgcc"]
    subprocess.run([*target.compiler, *flags, source, "-o", binary, *libraries], check=True)
    seconds = RUN_SECONDS * (5 if target.emulator else 1)
    try:
        return int(subprocess.run([*target.emulator, binary], check=True, capture_output=True, timeout=seconds).stdout)
    except subprocess.TimeoutExpired:
        return None


def verdict(source: Path, target: Target, expected: int, args: argparse.Namespace) -> str:
    command = [args.mc, "verify", source, *target.options, "-I", HERE, f"-DEXPECTED={expected}ULL", "--no-output"]
    # The checksum rests on gcc's order of evaluation, which only the competition's rules take for granted.
    command += ["--property", "unreach-call", "--algo", args.algo, "--timeout", str(args.timeout), "--threads", "1"]
    run = subprocess.run(command + ["-DSYMBOLIC"] * args.symbolic, check=False, capture_output=True, text=True)
    return (run.stdout.splitlines() or [run.stderr])[-1].removeprefix("Verification result: ")


def compare(source: Path, target: Target, args: argparse.Namespace) -> tuple[str, str]:
    """The outcome, and what went wrong if anything did."""
    right = checksum(source, target)
    if right is None:
        return "ran too long under gcc", ""
    for expected, wanted in ((right, "TRUE"), (right ^ 1, "FALSE(unreach-call)")):
        answer = verdict(source, target, expected, args)
        if answer in (f"UNKNOWN ({reason})" for reason in GIVING_UP):
            return "undecided", ""
        if answer != wanted:
            return "disagreed", f"-DEXPECTED={expected}ULL gives {answer}"
    return "agreed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/debug/mc")
    parser.add_argument("--generator", choices=["csmith", "corners"], help="both in turn by default")
    parser.add_argument("--target", action="append", choices=TARGETS, help="LP64 and ILP32 by default")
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
            for name in args.target or ("LP64", "ILP32"):
                source = Path(scratch) / f"{generator}-{seed}-{name}.c"
                source.write_text(generate(generator, seed, Path(scratch), TARGETS[name]))
                outcome, fault = compare(source, TARGETS[name], args)
                outcomes[f"{generator}, {name}: {outcome}"] += 1
                if fault:
                    args.keep.mkdir(parents=True, exist_ok=True)
                    print(f"{shutil.copy(source, args.keep)}: {fault}", flush=True)
    return summarise(outcomes)


if __name__ == "__main__":
    sys.exit(main())
