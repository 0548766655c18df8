"""Check that each FALSE that mc gives on gcc's torture tests is confirmed by a sanitizer or by Valgrind.

    python3 scripts/torture.py --mc target/release/mc --jobs 2
    python3 scripts/torture.py --sample 150

The tests are those of gcc.c-torture/execute and execute/ieee that need no special options. They come from Debian's
source package of gcc, which is unpacked once under --cache. Verdicts are kept there too, by the hash of the binary.
A test that is FALSE also runs with each of its first allocations failing, as mc allows for that.
An unconfirmed FALSE is either a fault in mc or undefined behaviour that no tool reports, so read each one.
Exits 1 if mc crashes.
"""

import argparse
import hashlib
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

from sanitizers.tools import FAILING_ALLOCATIONS, SANITIZER, SANITIZER_OPTIONS, VALGRIND
from sanitizers.verifier import Answer, verify
from source_packages import upstream_archive

PACKAGE = "gcc-12"
# Most additional options only steer the optimiser.
SPECIAL_OPTIONS = re.compile(r"dg-options|dg-additional-options.*(-fwrapv|-fno-strict)")
TOOLS = (SANITIZER, VALGRIND)
RUN_SECONDS = 60


def unpacked(cache: Path) -> Path:
    """The folder of the tests."""
    suite, partial = cache / "testsuite", cache / "partial"
    tests = suite / "gcc.c-torture/execute"
    if suite.exists():
        return tests
    untar = ["tar", "--extract", "--wildcards", "--file"]
    outer = upstream_archive(PACKAGE, partial, cache)
    subprocess.run([*untar, outer, "--strip-components=1", "*/gcc-*-dfsg.tar.xz"], cwd=partial, check=True)
    inner = next(partial.glob("gcc-*-dfsg.tar.xz"))
    # Some tests include files of gcc.dg, by a relative path.
    wanted = ["*/gcc/testsuite/gcc.c-torture/execute", "*/gcc/testsuite/gcc.dg"]
    subprocess.run([*untar, inner, "--strip-components=2", *wanted], cwd=partial, check=True)
    (partial / "testsuite").rename(suite)
    shutil.rmtree(partial)
    return tests


def plain_tests(folder: Path) -> list[Path]:
    sources = sorted([*folder.glob("*.c"), *folder.glob("ieee/*.c")])
    return [source for source in sources if not SPECIAL_OPTIONS.search(source.read_text(errors="replace"))]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def remembered(path: Path, compute: Callable[[], tuple[str, ...]]) -> list[str]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(compute()))
        draft.rename(path)
    return list(json.loads(path.read_text()))


def confirmation(source: Path) -> tuple[str, str]:
    """The first report of a tool, and what kept a tool from running the test. Either may be empty."""
    obstacles = []
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch) / "test"
        for tool in TOOLS:
            if tool.build(binary, source).returncode:
                obstacles.append(f"it does not build for {tool.name}")
                continue
            try:
                for failing in range(1 + FAILING_ALLOCATIONS * (tool is SANITIZER)):
                    if report := tool.report(tool.run(binary, failing=failing, seconds=RUN_SECONDS).stderr):
                        return f"{report} (allocation {failing} fails)" if failing else report, ""
            except subprocess.TimeoutExpired:
                obstacles.append(f"it runs too long under {tool.name}")
    return "", ", and ".join(obstacles)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc", type=lambda path: Path(path).resolve())
    parser.add_argument("--cache", default="target/torture", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", help="a regular expression on the test's name")
    parser.add_argument("--sample", type=int, help="this many tests, the same ones each time")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=10, help="of CPU time for each run of mc")
    parser.add_argument("--verbose", action="store_true", help="also list the confirmed and the undecided tests")
    args = parser.parse_args()
    if not args.mc.is_file():
        parser.error(f"--mc: {args.mc} is not a file")

    folder = unpacked(args.cache)
    tests = [test for test in plain_tests(folder) if re.search(args.only, str(test.relative_to(folder)))]
    if args.sample is not None:
        tests = sorted(random.Random(0).sample(tests, min(args.sample, len(tests))))
    answers = args.cache / "answers" / f"{digest(args.mc.read_bytes())}-{args.seconds}s"
    reports = args.cache / "reports" / digest(repr((TOOLS, SANITIZER_OPTIONS)).encode())

    def examine(test: Path) -> tuple[str, str]:
        """The outcome, and a line about it."""
        name = test.relative_to(folder)
        answer = Answer(*remembered(answers / f"{name}.json", lambda: astuple(verify(args.mc, test, args.seconds))))
        if answer.verdict != "FALSE":
            return answer.verdict, f"{name}: {answer.message}"
        report, obstacle = remembered(reports / f"{name}.json", lambda: confirmation(test))
        line = "; ".join(filter(None, (f"{name}: {answer.message}", report, obstacle)))
        return "FALSE, confirmed" if report else "FALSE, unconfirmed", line

    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(examine, tests))
    totals = Counter(outcome for outcome, _ in results)
    for listed in sorted(totals):
        if listed in ("CRASH", "FALSE, unconfirmed") or (args.verbose and listed != "TRUE"):
            print(f"{listed}:", *(line for outcome, line in results if outcome == listed), sep="\n  ")
    for outcome, count in sorted(totals.items()):
        print(f"{count:6} {outcome}")
    print(f"{len(tests):6} tests in {folder}")
    return int("CRASH" in totals)


if __name__ == "__main__":
    sys.exit(main())
