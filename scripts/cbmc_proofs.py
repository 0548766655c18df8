#!/usr/bin/env python3
"""Run a folder of proofs that use CBMC's starter kit with mc, and beside it with CBMC, and print the table.

    scripts/cbmc_proofs.py aws-c-common/verification/cbmc/proofs --timeout 20 --cbmc /usr/bin
    scripts/cbmc_proofs.py PROOFS --only aws_byte_buf_append --show

Each proof's Makefile gives its sources, flags, stubs, entry and checks. mc gets no bound for any loop. CBMC's time
includes its build. NAME=VALUE after --set overrides a variable of each Makefile, such as a limit on a size.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

NAMES = [
    "PROOF_SOURCES",
    "PROJECT_SOURCES",
    "INCLUDES",
    "DEFINES",
    "HARNESS_ENTRY",
    "REMOVE_FUNCTION_BODY",
    "CBMCFLAGS",
    "CHECKFLAGS",
    "CHECK_FUNCTION_CONTRACTS",
    "USE_FUNCTION_CONTRACTS",
]
# The labels that CBMC's flags add to its default checks.
LABELS = {
    "--conversion-check": "lossy-conversion,valid-conversion",
    "--float-overflow-check": "float-overflow",
    "--nan-check": "float-overflow",
    "--pointer-overflow-check": "valid-pointer",
    "--unsigned-overflow-check": "unsigned-overflow",
    "--memory-leak-check": "valid-memcleanup",
}

Variables = dict[str, list[str]]


class Result(NamedTuple):
    verdict: str
    seconds: float
    detail: str = ""


def read_makefile(proof: Path, settings: list[str]) -> Variables:
    goal = "mc-variables: ; @: " + "".join(f"$(info {name}=$({name}))" for name in NAMES)
    command = ["make", "-s", f"--eval={goal}", "mc-variables", *settings]
    lines = subprocess.run(command, cwd=proof, check=False, capture_output=True, text=True).stdout.splitlines()
    found = dict(line.partition("=")[::2] for line in lines)
    return {name: shlex.split(found.get(name, "")) for name in NAMES}


def sources(variables: Variables, name: str) -> list[str]:
    return list(dict.fromkeys(os.path.normpath(file) for file in variables[name]))


def mc_arguments(variables: Variables) -> list[str]:
    project, stubs = sources(variables, "PROJECT_SOURCES"), sources(variables, "PROOF_SOURCES")
    stubs = [file for file in stubs if file not in project]
    flags = variables["CBMCFLAGS"] + variables["CHECKFLAGS"]
    labels = dict.fromkeys(["default", *(LABELS[flag] for flag in flags if flag in LABELS)])
    enforced = [f"--enforce-contract={name}" for name in variables["CHECK_FUNCTION_CONTRACTS"]]
    return [
        *(project or [stubs.pop(0)]),
        *(f"--stubs={file}" for file in stubs),
        *(f"--no-body={name}" for name in variables["REMOVE_FUNCTION_BODY"]),
        *(f"--use-contract={name}" for name in variables["USE_FUNCTION_CONTRACTS"]),
        *(enforced or [f"--entry={variables['HARNESS_ENTRY'][0]}"]),
        *variables["INCLUDES"],
        *variables["DEFINES"],
        *(["--malloc-never-fails"] if "--no-malloc-may-fail" in flags else []),
        "--dialect=cbmc",
        f"--property={','.join(labels)}",
    ]


def run_mc(mc: str, proof: Path, variables: Variables, seconds: float) -> Result:
    command = [mc, "verify", *mc_arguments(variables), f"--timeout={seconds}", "--json", "--no-output"]
    start = time.monotonic()
    done = subprocess.run(command, cwd=proof, check=False, capture_output=True, text=True)
    elapsed, answer = time.monotonic() - start, json.loads(done.stdout or "{}")
    if violation := answer.get("violation"):
        return Result("FALSE", elapsed, f"{Path(violation['file']).name}:{violation['line']}: {violation['message']}")
    if answer.get("may_be_vacuous"):
        return Result(answer["verdict"], elapsed, "no run was found that meets the assumptions")
    return Result(answer.get("verdict", "ERROR"), elapsed, answer.get("reason", done.stderr.partition("\n")[0]))


def run_cbmc(tools: Path, proof: Path, variables: Variables, seconds: float) -> Result:
    """Takes the steps of the starter kit's Makefile for a proof without contracts."""
    compiler = ["goto-cc", "--export-file-local-symbols", *variables["INCLUDES"], *variables["DEFINES"]]
    removed = [word for name in variables["REMOVE_FUNCTION_BODY"] for word in ("--remove-function-body", name)]
    with tempfile.TemporaryDirectory() as folder:
        project, own, whole = (f"{folder}/{name}.goto" for name in ("project", "proof", "whole"))
        build = [
            [*compiler, *sources(variables, "PROJECT_SOURCES"), "-o", project],
            ["goto-instrument", *removed, project, project],
        ]
        steps = [
            *(build if variables["PROJECT_SOURCES"] else []),
            [*compiler, *sources(variables, "PROOF_SOURCES"), "-o", own],
            ["goto-cc", "--function", *variables["HARNESS_ENTRY"], own, "-o", whole]
            + ([project] if variables["PROJECT_SOURCES"] else []),
            ["goto-instrument", "--remove-function-pointers", whole, whole],
            ["goto-instrument", "--slice-global-inits", whole, whole],
            ["goto-instrument", "--drop-unused-functions", whole, whole],
            ["cbmc", *variables["CBMCFLAGS"], *variables["CHECKFLAGS"], whole],
        ]
        start = time.monotonic()
        for tool, *arguments in steps:
            left = start + seconds - time.monotonic()
            try:
                done = subprocess.run(
                    [tools / tool, *arguments], cwd=proof, check=False, capture_output=True, timeout=left
                )
            except subprocess.TimeoutExpired:
                return Result("UNKNOWN", seconds)
            if done.returncode != 0:
                return Result("FALSE" if (tool, done.returncode) == ("cbmc", 10) else "ERROR", time.monotonic() - start)
        return Result("TRUE", time.monotonic() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="PROOFS")
    parser.add_argument("--mc", default="target/release/mc", type=os.path.abspath)
    parser.add_argument("--cbmc", type=Path, metavar="FOLDER", help="where cbmc, goto-cc and goto-instrument are")
    parser.add_argument("--timeout", type=float, default=20, metavar="SECONDS")
    parser.add_argument("--only", nargs="+", metavar="PROOF")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each N-th proof")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    parser.add_argument("--show", action="store_true", help="print mc's command, and run nothing")
    arguments = parser.parse_args()
    proofs = sorted(makefile.parent for makefile in arguments.folder.glob("*/Makefile"))
    results: dict[str, list[Result]] = {"mc": [], "CBMC": []}
    for proof in [own for own in proofs if own.name in (arguments.only or [own.name])][:: arguments.every]:
        variables = read_makefile(proof, arguments.set)
        if not variables["HARNESS_ENTRY"]:
            print(f"{proof.name}: its Makefile names no HARNESS_ENTRY")
        elif arguments.show:
            print(shlex.join(["mc", "verify", *mc_arguments(variables)]))
        else:
            results["mc"].append(run_mc(arguments.mc, proof, variables, arguments.timeout))
            if arguments.cbmc:
                results["CBMC"].append(run_cbmc(arguments.cbmc.resolve(), proof, variables, arguments.timeout))
            cells = (f"{own[-1].verdict:8}{own[-1].seconds:6.2f}  " for own in results.values() if own)
            print(f"{proof.name:52}{''.join(cells)}{results['mc'][-1].detail}", flush=True)
    for tool, own in results.items():
        if times := [result.seconds for result in own if result.verdict == "TRUE"]:
            print(f"{tool} proves {len(times)} of {len(own)}, in a median of {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
