#!/usr/bin/env python3
"""Run a BenchExec definition, here or as a Slurm job array, and make one table of the results.

    scripts/benchmark.py benchmarks/engines.xml --tool-directory target/release
    scripts/benchmark.py benchmarks/engines.xml --tool-directory target/release --slurm 20 --sbatch=--time=60

Other arguments go to benchexec. On Slurm, every node must see the same files and the same Python.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from benchexec import tablegenerator

SCRIPTS = Path(__file__).resolve().parent


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("definition", type=Path)
    parser.add_argument("--results", type=Path, default=Path("results", time.strftime("%Y-%m-%d_%H-%M-%S")))
    parser.add_argument("--slurm", type=int, metavar="JOBS", help="split the runs among this many jobs")
    parser.add_argument("--sbatch", action="append", default=[], metavar="OPTION", help="an option for sbatch")
    return parser.parse_known_args()


def run_shards(arguments: argparse.Namespace, benchexec_options: list[str]) -> int:
    shard = shlex.join([sys.executable, "-m", "mc_benchexec.shard"])
    options = shlex.join([str(arguments.definition), "--no-compress-results", *benchexec_options])
    output = shlex.quote(str(arguments.results))
    job = f'index=${{SLURM_ARRAY_TASK_ID:-0}}; {shard} "$index" "$1" {options} --outputpath {output}/"$index"/'
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(SCRIPTS), os.getenv("PYTHONPATH")]))}
    if not arguments.slurm:
        local = ["env", "-u", "SLURM_ARRAY_TASK_ID", "sh", "-c", job, "sh", "1"]
        return subprocess.run(local, env=environment, check=False).returncode
    array = [f"--array=0-{arguments.slurm - 1}", f"--output={arguments.results}/slurm-%a.log"]
    sbatch = ["sbatch", "--wait", "--job-name=mc", *array, *arguments.sbatch]
    script = f"#!/bin/sh\nset -- {arguments.slurm}\n{job}\n"
    return subprocess.run(sbatch, input=script, text=True, env=environment, check=False).returncode


def write_table_definition(results: Path) -> Path:
    """A column group for each run definition, made of all its shards."""
    table = ElementTree.Element("table")
    unions: dict[str, ElementTree.Element] = {}
    for file in sorted(results.glob("*/*.results*.xml")):
        header = ElementTree.parse(file).getroot()
        # With several task sets, BenchExec writes each set's runs to a file of its own as well as to the whole.
        name = header.get("name", "").removesuffix(f".{header.get('block')}")
        if name not in unions:
            unions[name] = ElementTree.SubElement(table, "union", title=name)
        if header.get("block") is None or not file.with_name(file.name.replace(f".{header.get('block')}", "")).exists():
            ElementTree.SubElement(unions[name], "result", filename=str(file.relative_to(results)))
    if not unions:
        sys.exit(f"no results in {results}")
    definition = results / "runs.xml"
    ElementTree.ElementTree(table).write(definition)
    return definition


def main() -> int:
    arguments, benchexec_options = parse_arguments()
    if arguments.results.exists() and any(arguments.results.iterdir()):
        sys.exit(f"{arguments.results} holds earlier results")
    arguments.results.mkdir(parents=True, exist_ok=True)
    status = run_shards(arguments, benchexec_options)
    if status:
        print(f"some runs failed; the table holds the rest, and the logs are in {arguments.results}", file=sys.stderr)
    definition = write_table_definition(arguments.results)
    tablegenerator.main(["table-generator", "--no-diff", "-x", str(definition), "-o", str(arguments.results)])
    return status


if __name__ == "__main__":
    sys.exit(main())
