#!/usr/bin/env python3
"""Compare `mc verify --dialect cbmc` with what CBMC's own regression tests expect.

    scripts/cbmc_regression.py cbmc-6.6.0/regression --mc target/release/mc

It takes the CORE tests of cbmc and cbmc-library that expect a verdict of one C file, and whose options it can translate.
It prints each test on which mc does not agree, and then the counts.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
from collections import Counter
from pathlib import Path

from cbmc_proofs import LABELS

SKIPS = {
    "--no-standard-checks": "no-overflow,division-by-zero,valid-shift,valid-deref,valid-free",
    "--no-pointer-check": "valid-deref,valid-free",
    "--no-signed-overflow-check": "no-overflow",
    "--no-div-by-zero-check": "division-by-zero",
    "--no-undefined-shift-check": "valid-shift",
}
CHECKS = {
    "--pointer-check": "valid-deref,valid-free",
    "--bounds-check": "valid-deref",
    "--signed-overflow-check": "no-overflow",
    "--div-by-zero-check": "division-by-zero",
    "--undefined-shift-check": "valid-shift",
    **LABELS,
}
OPTIONS = {"--32": "--data-model=ILP32", "--no-malloc-may-fail": "--malloc-never-fails"}
# These concern only how CBMC searches and reports, or repeat its defaults.
IGNORED = [
    "--floatbv",
    "--no-propagation",
    "--little-endian",
    "--no-simplify",
    "--arrays-uf-always",
    "--refine-arrays",
    "--trace",
    "--64",
    "--unwinding-assertions",
    "--malloc-may-fail",
    "--malloc-fail-null",
    "--stop-on-fail",
    "--slice-formula",
]


def translate(flags: list[str]) -> list[str] | None:
    """None if some flag has no counterpart."""
    options, named, skipped, rest = [], ["default"], [], iter(flags)
    for flag in rest:
        if flag in ("--unwind", "--verbosity"):
            next(rest)
        elif flag == "--function":
            options.append(f"--entry={next(rest)}")
        elif flag in OPTIONS or flag.startswith("-D"):
            options.append(OPTIONS.get(flag, flag))
        elif flag in CHECKS:
            named += CHECKS[flag].split(",")
        elif flag in SKIPS:
            skipped += SKIPS[flag].split(",")
        elif flag not in IGNORED:
            return None
    if "--no-standard-checks" in flags and "--malloc-may-fail" not in flags:
        options.append("--malloc-never-fails")
    skips = [f"--skip={label}" for label in skipped if label not in named]
    return [*dict.fromkeys(options + skips), f"--property={','.join(named)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="REGRESSION")
    parser.add_argument("--mc", default="target/release/mc", type=os.path.abspath)
    parser.add_argument("--timeout", default="5", metavar="SECONDS")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for test in sorted(
        own for part in ("cbmc", "cbmc-library") for own in arguments.folder.glob(f"{part}/*/test.desc")
    ):
        kind, file, flags, *patterns = test.read_text(errors="replace").partition("\n--\n")[0].splitlines()
        expected = {"VERIFICATION SUCCESSFUL": "TRUE", "VERIFICATION FAILED": "FALSE"}
        verdicts = [verdict for text, verdict in expected.items() if any(text in pattern for pattern in patterns)]
        options = translate(flags.split())
        if not kind.startswith("CORE") or not file.endswith((".c", ".i")) or len(verdicts) != 1 or options is None:
            continue
        command = [arguments.mc, "verify", file, "--dialect=cbmc", *options, f"--timeout={arguments.timeout}"]
        done = subprocess.run(
            [*command, "--json", "--no-output"],
            cwd=test.parent,
            check=False,
            capture_output=True,
            text=True,
            errors="replace",
        )
        answer = json.loads(done.stdout or "{}")
        verdict = answer.get("verdict", "ERROR")
        counts["agree" if verdict == verdicts[0] else verdict] += 1
        if verdict != verdicts[0]:
            violation = answer.get("violation")
            detail = f"{violation['line']}: {violation['message']}" if violation else answer.get("reason", done.stderr)
            print(f"{verdict:8}{test.parent.name}: {detail.strip().partition(chr(10))[0]}", flush=True)
    print(f"of {counts.total()}: " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))


if __name__ == "__main__":
    main()
