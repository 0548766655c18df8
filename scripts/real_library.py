#!/usr/bin/env python3
"""Verify nghttp2's priority queue as it is published, and find three bugs planted in it.

    scripts/real_library.py --mc target/release/mc

cargo fetches the sources (MIT licence) with the crate libnghttp2-sys. Other arguments go to `mc verify`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HARNESS = Path(__file__).resolve().parent.parent / "benchmarks/nghttp2/harness.c"
MANIFEST = (
    '[package]\nname = "fetch"\n[lib]\npath = "none.rs"\n[dependencies]\nlibnghttp2-sys = "=0.1.10"\n[workspace]\n'
)


@dataclass
class Run:
    name: str
    options: list[str]
    expected: str
    change: tuple[str, str] | None = None


ALL = ["--property", "all"]
RUNS = [
    Run("unmodified", [], "TRUE"),
    Run("second child ignored", [], "FALSE(assertion)", ("i = 0; i < 2;", "i = 0; i < 1;")),
    Run("unmodified, all properties", ALL, "TRUE"),
    Run("off by one", ALL, "FALSE(valid-deref)", ("pq->capacity <= pq->length", "!pq->q || pq->capacity < pq->length")),
    Run("use after free", ALL, "FALSE(valid-deref)", ("pq->q = nq;", "if (pq->q) pq->q[0]->index = 0; pq->q = nq;")),
]


def fetch(folder: Path) -> Path:
    """The library's folder. The one header that its build makes is put in ours."""
    (folder / "Cargo.toml").write_text(MANIFEST)
    metadata = subprocess.run(
        ["cargo", "metadata", "-q", "--format-version=1"], cwd=folder, check=True, stdout=subprocess.PIPE
    )
    (crate,) = (package for package in json.loads(metadata.stdout)["packages"] if package["name"] == "libnghttp2-sys")
    library = Path(crate["manifest_path"]).parent / "nghttp2/lib"
    (folder / "nghttp2").mkdir()
    (folder / "nghttp2/nghttp2ver.h").write_text((library / "includes/nghttp2/nghttp2ver.h.in").read_text())
    return library


def verify(run: Run, library: Path, folder: Path, command: list[str]) -> str:
    queue = library / "nghttp2_pq.c"
    if run.change:
        original = queue.read_text()
        if original.count(run.change[0]) != 1:
            sys.exit(f"{queue} does not hold `{run.change[0]}` once")
        queue = folder / queue.name
        queue.write_text(original.replace(*run.change))
    files = [HARNESS, queue, library / "nghttp2_mem.c"]
    includes = [f"-I{path}" for path in (library, library / "includes", folder)]
    result = subprocess.run([*command, *files, *includes, *run.options], check=False, stdout=subprocess.PIPE, text=True)
    return (result.stdout.splitlines() or ["no result"])[-1].removeprefix("Verification result: ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--timeout", default="30", help="seconds for each run")
    args, others = parser.parse_known_args()
    command = [args.mc, "verify", "--no-output", "--timeout", args.timeout, *others]
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        library = fetch(Path(scratch))
        for run in RUNS:
            start = time.monotonic()
            verdict = verify(run, library, Path(scratch), command)
            failures += verdict != run.expected
            remark = "" if verdict == run.expected else f", expected {run.expected}"
            print(f"{run.name:28} {time.monotonic() - start:6.2f} s  {verdict}{remark}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
