#!/usr/bin/env python3
"""Print how time and memory grow with the size of a program, the depth of its calls, and the bounds of a data structure."""

from __future__ import annotations

import argparse
import json
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

STRUCTURES = Path(__file__).resolve().parents[1] / "benchmarks/structures"
HEIGHTS = {"queue": (4, 8, 16, 32, 64), "search_tree": (2, 3, 4, 5), "red_black_tree": (2, 3, 4, 5)}
PRELUDE = "void reach_error(void); int __VERIFIER_nondet_int(void); int locked; unsigned total;\n"


def work(number: int) -> str:
    """Eight lines that leave the lock as it was."""
    return f"""  {{ unsigned x = __VERIFIER_nondet_int();
    if (x > {number}) {{
      locked++;
      total += x ^ {number};
      locked--;
    }} else
      total -= x;
  }}
"""


def one_function(lines: int) -> str:
    body = "".join(work(number) for number in range(lines // 8))
    return f"{PRELUDE}int main(void) {{\n{body}  if (locked) reach_error();\n}}\n"


def functions_in_a_loop(lines: int) -> str:
    numbers = range(lines // 11)
    functions = "".join(f"void step{number}(void) {{\n{work(number)}}}\n" for number in numbers)
    calls = "".join(f"    step{number}();\n" for number in numbers)
    loop = f"  while (__VERIFIER_nondet_int()) {{\n{calls}    if (locked) reach_error();\n  }}\n"
    return f"{PRELUDE}{functions}int main(void) {{\n{loop}}}\n"


def shared_functions(lines: int) -> str:
    """Each function calls one of ten helpers, which have a loop."""
    numbers = range(lines // 5)
    helpers = "".join(
        f"void help{kind}(void) {{ while (__VERIFIER_nondet_int())\n{work(kind)}}}\n" for kind in range(10)
    )
    functions = "".join(f"void step{n}(void) {{\n  total += {n};\n  help{n % 10}();\n}}\n" for n in numbers)
    calls = "".join(f"  step{number}();\n" for number in numbers)
    return f"{PRELUDE}{helpers}{functions}int main(void) {{\n{calls}  if (locked) reach_error();\n}}\n"


def independent_checks(lines: int) -> str:
    check = "  x = __VERIFIER_nondet_int(); y = x > {0} ? x - 1 : x; if (y > x) reach_error();\n"
    return f"{PRELUDE}int main(void) {{\n  int x, y;\n{''.join(map(check.format, range(lines)))}}}\n"


def function_pointers(lines: int) -> str:
    """A loop calls any entry of a table that has one function for each line."""
    functions = "".join(f"void step{number}(void) {{ total += {number}; }}\n" for number in range(lines))
    table = f"void (*const table[])(void) = {{ {', '.join(f'step{number}' for number in range(lines))} }};\n"
    loop = f"  for (unsigned i; (i = __VERIFIER_nondet_int()) < {lines};) table[i]();\n"
    return f"{PRELUDE}{functions}{table}int main(void) {{\n{loop}  if (locked) reach_error();\n}}\n"


# Each with its largest number of lines.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "One function": (one_function, 100_000),
    "Functions in a loop": (functions_in_a_loop, 100_000),
    "Calls of shared functions": (shared_functions, 10_000),
    "Independent checks": (independent_checks, 10_000),
    "A table of function pointers": (function_pointers, 10_000),
}


def run(mc: str, *arguments: str | Path) -> tuple[Any, str]:
    """The statistics, and the cells for the verdict, the seconds and the megabytes."""
    with tempfile.TemporaryDirectory() as output:
        command = ["taskset", "-c", "0", mc, *arguments, "--json", "--output-dir", output, "--timeout", "120"]
        start = time.monotonic()
        result = json.loads(subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout)
        seconds, statistics = time.monotonic() - start, result["statistics"]
    return statistics, f"{result['verdict']} | {seconds:.2f} | {statistics['peak_memory_bytes'] / 1e6:.0f}"


def print_programs(mc: str) -> None:
    print("| Program | Lines | Verdict | Seconds | MB |", "|---" * 5 + "|", sep="\n")
    for shape, (generate, most) in SHAPES.items():
        for lines in (most // 10, most):
            with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
                print(generate(lines), file=file, flush=True)
                print(f"| {shape} | {lines:,} | {run(mc, 'verify', file.name)[1]} |", flush=True)


def print_call_trees(mc: str) -> None:
    """Each function calls the one below it twice."""
    print("| Leaf | Depth | Verdict | Seconds | MB |", "|---" * 5 + "|", sep="\n")
    for leaf, body in {"A branch": work(3), "A loop": f"  while (__VERIFIER_nondet_int())\n{work(3)}"}.items():
        for depth in (20, 40, 80, 160):
            levels = "".join(f"void f{level + 1}(void) {{ f{level}(); f{level}(); }}\n" for level in range(depth))
            start = f"int main(void) {{ f{depth}(); if (locked) reach_error(); }}"
            with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
                print(f"{PRELUDE}void f0(void) {{\n{body}}}\n{levels}{start}", file=file, flush=True)
                print(f"| {leaf} | {depth} | {run(mc, 'verify', file.name)[1]} |", flush=True)


def print_structures(mc: str) -> None:
    print("| Structure | Height | Values | Instances | Runs | Verdict | Seconds | MB |", "|---" * 8 + "|", sep="\n")
    for name, heights in HEIGHTS.items():
        file = STRUCTURES / f"{name}.c"
        options = shlex.split(" ".join(re.findall(r"^// options: (.*)", file.read_text(), re.MULTILINE)))
        for height in heights:
            values = 4 if name == "queue" else 2**height - 1
            bounds = ["--height", str(height), "--values", f"0..{values - 1}"]
            statistics, cells = run(mc, "structure", file, *options, *bounds)
            counts = f"{float(statistics['instances'] or 'nan'):.3g} | {statistics['runs']:,}"
            print(f"| {name.replace('_', ' ')} | {height} | {values} | {counts} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = {"programs": print_programs, "calls": print_call_trees, "structures": print_structures}
    parser.add_argument("what", choices=tables)
    parser.add_argument("--mc", default="target/release/mc")
    arguments = parser.parse_args()
    tables[arguments.what](arguments.mc)


if __name__ == "__main__":
    main()
