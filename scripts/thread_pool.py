#!/usr/bin/env python3
"""Prove zstd's thread pool for two workers, and find two faults that are planted in it.

    scripts/thread_pool.py --mc target/release/mc

The sources are Debian's, and are unpacked once under --cache. Exits 1 if a verdict is not the expected one.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from source_packages import upstream_archive

HARNESS = Path(__file__).resolve().parent.parent / "benchmarks/thread_pool/harness.c"
LOCK, UNLOCK = (f"ZSTD_pthread_mutex_{verb}(&ctx->queueMutex);" for verb in ("lock", "unlock"))
# Each has the text that is replaced, what replaces it, and the verdict.
VARIANTS = {
    "unmodified": ("", "", "TRUE"),
    "a removed lock": (f"{LOCK}\n    ctx->shutdown = 1;\n    {UNLOCK}", "ctx->shutdown = 1;", "FALSE(no-data-race)"),
    "a lost wake-up": ("ZSTD_pthread_cond_signal(&ctx->queuePopCond);", "", "FALSE(no-deadlock)"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/mc-thread-pool")
    parser.add_argument("--timeout", default="300", metavar="SECONDS")
    arguments = parser.parse_args()
    if not any(arguments.cache.glob("*/lib/common")):
        archive = upstream_archive("libzstd", arguments.cache, arguments.cache)
        subprocess.run(["tar", "-xf", archive], cwd=arguments.cache, check=True)
    common = next(arguments.cache.glob("*/lib/common"))
    text, are_right = (common / "pool.c").read_text(), True
    for name, (old, new, expected) in VARIANTS.items():
        if old not in text:
            raise SystemExit(f"this version of pool.c has no place for {name}")
        with tempfile.TemporaryDirectory() as folder:
            pool = Path(folder, "pool.c")
            pool.write_text(text.replace(old, new))
            files = [HARNESS, pool, common / "zstd_common.c", common / "error_private.c"]
            options = [f"-I{common}", "-DZSTD_MULTITHREAD", "--no-output", f"--timeout={arguments.timeout}"]
            start = time.monotonic()
            done = subprocess.run(
                [arguments.mc, "verify", *files, *options], check=False, capture_output=True, text=True
            )
        verdict = (done.stdout or done.stderr).strip().rpartition("Verification result: ")[2]
        print(f"{name}: {verdict} in {time.monotonic() - start:.1f} s", flush=True)
        are_right &= verdict == expected
    return int(not are_right)


if __name__ == "__main__":
    raise SystemExit(main())
