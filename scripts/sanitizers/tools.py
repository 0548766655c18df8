"""How to build for ASan with UBSan and for Valgrind, how to run under them, and how to read what they say."""

import os
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

SANITIZERS = "address,undefined,float-cast-overflow,pointer-compare,pointer-subtract"
ALLOCATION = (Path(__file__).with_name("allocation.c"), "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc")
FAILING_ALLOCATIONS = 4
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=1:detect_invalid_pointer_pairs=2:symbolize=0",
    "UBSAN_OPTIONS": "symbolize=0",
}


@dataclass(frozen=True)
class Tool:
    name: str
    flags: tuple[str, ...]
    launcher: tuple[str, ...]
    complaint: str
    """A regular expression whose group is the tool's message."""

    def build(self, binary: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command: list[str | Path] = ["gcc", "-w", "-O0", *self.flags, *arguments, *ALLOCATION, "-o", binary, "-lm"]
        return subprocess.run(command, check=False, capture_output=True, text=True, errors="replace")

    def run(
        self, binary: Path, stdin: str = "", failing: int = 0, seconds: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.launcher, binary],
            input=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=binary.parent,
            env=os.environ | SANITIZER_OPTIONS | {"FAILING_ALLOCATION": str(failing)},
            timeout=seconds,
            check=False,
            text=True,
            errors="replace",
        )

    def report(self, stderr: str) -> str | None:
        match = re.search(self.complaint, stderr)
        return f"{self.name}: {match[1]}" if match else None


SANITIZER = Tool(
    "sanitizer",
    (f"-fsanitize={SANITIZERS}", "-fno-sanitize-recover=all"),
    (),
    r"(?:runtime error|ERROR: AddressSanitizer): (.*)",
)
# It also reports an index into a trailing array of length 1, which mc allows.
STRICT_SANITIZER = replace(SANITIZER, flags=("-fsanitize=bounds-strict", *SANITIZER.flags))
# Without -fno-builtin, gcc expands some library calls, which Valgrind then cannot check.
VALGRIND = Tool(
    "Valgrind",
    ("-fno-builtin", "-Wl,-z,now"),
    ("valgrind", "--quiet", "--leak-check=no", "--read-inline-info=no", "--vgdb=no", "--run-libc-freeres=no"),
    r"==\d+== ((?:Invalid|Conditional|Use of|Syscall param|Source and|Argument|Jump to).*)",
)
