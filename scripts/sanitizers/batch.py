"""Runs many programs under the tools, with one compilation and one start of each tool."""

import os
import re
import signal
from pathlib import Path

from .programs import Program
from .tools import FAILING_ALLOCATIONS, STRICT_SANITIZER, VALGRIND, Tool

DRIVER = Path(__file__).with_name("driver.c")


def combined(programs: list[Program]) -> str:
    """One translation unit, in which macros keep the programs' names apart."""
    lines = []
    for program in programs:
        lines += [f"#define {name} {name}_{program.seed}" for name in program.names]
        lines += [f'#line 1 "{program.seed}.c"', program.text]
        lines += [f"#undef {name}" for name in program.names]
    mains = ", ".join(f"main_{program.seed}" for program in programs)
    return "\n".join([*lines, f"int (*const programs[])(void) = {{{mains}}};\n"])


def runs(program: Program, tool: Tool) -> list[tuple[int, int]]:
    """Pairs of an input and the allocation that fails. A run costs far more under Valgrind, so it gets fewer."""
    if tool is VALGRIND:
        return [(value, 0) for value in program.inputs[:2]]
    allocations = min(len(re.findall(r"alloc\(", program.text)) * 2, FAILING_ALLOCATIONS)
    return [(value, 0) for value in program.inputs] + [(program.inputs[0], n + 1) for n in range(allocations)]


def abnormal_end(stderr: str, status: int, failing: int) -> str | None:
    if not os.WIFSIGNALED(status):
        return None
    if "Assertion" in stderr:
        return f"run: {stderr.strip()}"
    if failing and os.WTERMSIG(status) == signal.SIGABRT:
        return None
    return f"run: {signal.Signals(os.WTERMSIG(status)).name}"


def reports(programs: list[Program], folder: Path) -> dict[int, str]:
    """By seed, the first complaint about each program that has one."""
    found: dict[int, str] = {}
    source, binary = folder / "batch.c", folder / "batch"
    for tool in (STRICT_SANITIZER, VALGRIND):
        silent = [program for program in programs if program.seed not in found]
        if not silent:
            break
        source.write_text(combined(silent))
        build = tool.build(binary, source, DRIVER)
        if build.returncode:
            raise RuntimeError(f"gcc rejects a generated program, whose seed is its file's name:\n{build.stderr}")
        plan = [(index, *run) for index, program in enumerate(silent) for run in runs(program, tool)]
        log = tool.run(binary, "".join(f"{index} {value} {failing}\n" for index, value, failing in plan)).stderr
        ends = re.findall(r"(?s)(.*?)\n@end (\d+)\n", log)
        if len(ends) != len(plan):
            raise RuntimeError(f"{tool.name} stopped after {len(ends)} of {len(plan)} runs:\n{log[-2000:]}")
        for (index, value, failing), (stderr, status) in zip(plan, ends, strict=True):
            if report := tool.report(stderr) or abnormal_end(stderr, int(status), failing):
                failure = f", allocation {failing} fails" if failing else ""
                found.setdefault(silent[index].seed, f"{report} (input {value}{failure})")
    return found
