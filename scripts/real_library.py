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
from pathlib import Path

from planted import Run, are_as_expected

HARNESS = Path(__file__).resolve().parent.parent / "benchmarks/nghttp2/harness.c"
MANIFEST = (
    '[package]\nname = "fetch"\n[lib]\npath = "none.rs"\n[dependencies]\nlibnghttp2-sys = "=0.1.10"\n[workspace]\n'
)


ALL = ("--property", "all")
RUNS = [
    Run("unmodified", "TRUE"),
    Run("second child ignored", "FALSE(assertion)", (), ("i = 0; i < 2;", "i = 0; i < 1;")),
    Run("unmodified, all properties", "TRUE", ALL),
    Run("off by one", "FALSE(valid-deref)", ALL, ("pq->capacity <= pq->length", "!pq->q || pq->capacity < pq->length")),
    Run("use after free", "FALSE(valid-deref)", ALL, ("pq->q = nq;", "if (pq->q) pq->q[0]->index = 0; pq->q = nq;")),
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--timeout", default="30", help="seconds for each run")
    args, options = parser.parse_known_args()
    # The harness asserts that each push succeeds.
    command = [args.mc, "verify", "--malloc-never-fails", "--no-output", "--timeout", args.timeout, *options]
    with tempfile.TemporaryDirectory() as scratch:
        library = fetch(Path(scratch))
        includes = [f"-I{path}" for path in (library, library / "includes", scratch)]
        files = [HARNESS, library / "nghttp2_mem.c"]
        return int(not are_as_expected(RUNS, library / "nghttp2_pq.c", [*command, *files, *includes]))


if __name__ == "__main__":
    sys.exit(main())
