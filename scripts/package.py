#!/usr/bin/env python3
"""Build a relocatable archive of mc, laid out as SV-COMP wants it: a zip with one folder, `mc`, at its top.

It needs neither Rust nor Python to run. Files that are not preprocessed need a C compiler.
"""

from __future__ import annotations

import argparse
import json
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
SMOKE_TEST = """#!/bin/sh
set -e
cd "$(dirname "$0")"
bin/mc verify --no-output --timeout 30 example.i
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build() -> Path:
    messages = output_of("cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics")
    return Path([path for line in messages.splitlines() if (path := json.loads(line).get("executable"))][-1])


def z3_library(binary: Path) -> Path:
    found = re.search(r"libz3\S* => (.+) \(0x", output_of("ldd", binary))
    if not found:
        raise SystemExit(f"{binary} does not find its Z3")
    return Path(found[1])


def copy_licences(folder: Path) -> None:
    """Those of Z3, of the crates that are linked in, and of the files that mc embeds."""
    shutil.copytree(ROOT / "scripts/licenses", folder)
    linked = set(output_of("cargo", "tree", "--locked", "--edges=normal", "--prefix=none").split())
    host = output_of("rustc", "--print=host-tuple").strip()
    metadata = json.loads(output_of("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host))
    index = []
    for crate in metadata["packages"]:
        if crate["name"] not in linked:
            continue
        name, source = f"{crate['name']}-{crate['version']}", Path(crate["manifest_path"]).parent
        index.append(f"{name}\t{crate['license']}\t{', '.join(crate['authors'])}\n")
        for file in (source / "src" if source == ROOT else source).rglob("*"):
            if file.is_file() and LICENCE_FILE.search(file.name):
                copy = folder / name / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
    (folder / "crates.tsv").write_text("".join(index))


def lay_out(binary: Path, top: Path) -> None:
    for folder in ["bin", "lib"]:
        (top / folder).mkdir(parents=True)
    shutil.copy(binary, top / "bin/mc")
    shutil.copy(z3_library(binary), top / "lib")
    for file in ["README.md", "LICENSE"]:
        shutil.copy(ROOT / file, top)
    for folder in ["docs", "benchmarks", "scripts/mc_benchexec"]:
        shutil.copytree(ROOT / folder, top / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "scripts/benchmark.py", top / "scripts")
    copy_licences(top / "licenses")
    output_of(binary, "manual", top / "share/man/man1")
    (top / "share/completions").mkdir()
    for shell in ["bash", "zsh", "fish"]:
        (top / f"share/completions/mc.{shell}").write_text(output_of(binary, "completions", shell))
    shutil.copy(ROOT / "benchmarks/programs/transfer.c", top / "example.i")
    (top / "smoketest.sh").write_text(SMOKE_TEST)
    (top / "smoketest.sh").chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="package this mc in place of a fresh release build")
    parser.add_argument("--output-dir", type=Path, default=ROOT / "target/dist")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve() if arguments.binary else build()
    version = output_of(binary, "--version").split()[1]
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(binary, Path(scratch, "mc"))
        output_of(Path(scratch, "mc/smoketest.sh"))
        name = arguments.output_dir.resolve() / f"mc-{version}-{platform.machine()}-linux"
        print(shutil.make_archive(str(name), "zip", scratch, "mc"))


if __name__ == "__main__":
    main()
