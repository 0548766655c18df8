"""Runs of mc on a library as published, and with a fault planted in one of its files."""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    name: str
    expected: str
    options: tuple[str, ...] = ()
    # The text that is replaced, and what replaces it.
    change: tuple[str, str] | None = None


def are_as_expected(runs: list[Run], file: Path, command: list[str | Path]) -> bool:
    """Prints each verdict. The command gets a copy of the file: a source as an argument, and a header through `-I`."""
    are_right = True
    for run in runs:
        text = file.read_text()
        if run.change and text.count(run.change[0]) != 1:
            raise SystemExit(f"{file} does not hold `{run.change[0]}` once")
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, file.name)
            copy.write_text(text.replace(*run.change) if run.change else text)
            argument = f"-I{folder}" if file.suffix == ".h" else copy
            start = time.monotonic()
            done = subprocess.run([*command, argument, *run.options], check=False, stdout=subprocess.PIPE, text=True)
        verdict = (done.stdout.splitlines() or ["no result"])[-1].removeprefix("Verification result: ")
        remark = "" if verdict == run.expected else f", expected {run.expected}"
        print(f"{run.name:28} {time.monotonic() - start:6.2f} s  {verdict}{remark}", flush=True)
        are_right &= verdict == run.expected
    return are_right
