#!/usr/bin/env python3
"""Prove zstd's thread pool for two workers, and find two faults that are planted in it.

    scripts/thread_pool.py --mc target/release/mc

The sources are Debian's, and are unpacked once under --cache. Exits 1 if a verdict is not the expected one.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from planted import Run, are_as_expected
from source_packages import unpacked

HARNESS = Path(__file__).resolve().parent.parent / "benchmarks/thread_pool/harness.c"
LOCK, UNLOCK = (f"ZSTD_pthread_mutex_{verb}(&ctx->queueMutex);" for verb in ("lock", "unlock"))
SHUTDOWN = "ctx->shutdown = 1;"
RUNS = [
    Run("unmodified", "TRUE"),
    Run("a removed lock", "FALSE(no-data-race)", (), (f"{LOCK}\n    {SHUTDOWN}\n    {UNLOCK}", SHUTDOWN)),
    Run("a lost wake-up", "FALSE(no-deadlock)", (), ("ZSTD_pthread_cond_signal(&ctx->queuePopCond);", "")),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/mc-thread-pool")
    parser.add_argument("--timeout", default="300", metavar="SECONDS")
    arguments = parser.parse_args()
    common = unpacked("libzstd", arguments.cache, "lib/common")
    files = [HARNESS, common / "zstd_common.c", common / "error_private.c"]
    options = [f"-I{common}", "-DZSTD_MULTITHREAD", "--no-output", f"--timeout={arguments.timeout}"]
    return int(not are_as_expected(RUNS, common / "pool.c", [arguments.mc, "verify", *files, *options]))


if __name__ == "__main__":
    raise SystemExit(main())
