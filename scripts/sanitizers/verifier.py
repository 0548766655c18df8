"""Asks mc for its verdict under the default property."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

VERDICTS = {0: "TRUE", 10: "FALSE", 20: "UNKNOWN"}


@dataclass(frozen=True)
class Answer:
    verdict: str
    """TRUE, FALSE or UNKNOWN; REFUSED if mc rejects the input; or CRASH."""
    message: str


def verify(mc: Path, source: Path, seconds: int) -> Answer:
    limits = ["--threads", "1", "--cpu-limit", str(seconds), "--memory-limit", "4G"]
    run = subprocess.run(
        [mc, "verify", source.name, *limits, "--no-output"],
        cwd=source.parent,
        check=False,
        capture_output=True,
        text=True,
        errors="replace",
    )
    result = re.search(r"(?m)^Verification result: (.*)", run.stdout)
    if run.returncode not in VERDICTS or not result:
        is_refusal = run.returncode == 2
        return Answer("REFUSED" if is_refusal else "CRASH", run.stderr.strip().partition("\n")[0])
    if "internal error" in result[1]:
        return Answer("CRASH", result[1])
    error = re.search(r"(?m)^.*: error: .*", run.stdout)
    return Answer(VERDICTS[run.returncode], f"{result[1]} {error[0]}" if error else result[1])
