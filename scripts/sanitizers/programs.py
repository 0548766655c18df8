"""Puts scenes together into a program. An even seed gives one without a fault, and an odd seed one with one fault."""

from dataclasses import dataclass

from . import idioms, memory, values
from .writer import Scene, Writer

SCENES = (*memory.SCENES, *values.SCENES, *idioms.SCENES)
HEADERS = ("alloca", "assert", "limits", "math", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string")

# Each calls $step with the input at least once.
CALLS = (
    ("", "total += $step(in);"),
    ("", "total += $step(in);"),
    ("", "for (int i = 0; i < 2; i++) total += $step(in);"),
    ("static unsigned $apply(unsigned (*f)(unsigned char), int v) { return f(v); }", "total ^= $apply($step, in);"),
    (
        "static unsigned $descend(int depth, int v) { return depth ? $descend(depth - 1, v) + 1 : $step(v); }",
        "total += $descend(2, in);",
    ),
    (
        "struct $job { unsigned char argument; unsigned (*run)(unsigned char); };",
        "struct $job $todo = {in, $step};\ntotal += $todo.run($todo.argument);",
    ),
)


@dataclass(frozen=True)
class Program:
    seed: int
    kind: str
    """The scene that has the fault, or that stops short of it."""
    has_fault: bool
    text: str
    names: tuple[str, ...]
    """Includes all that it declares at file scope."""
    inputs: tuple[int, ...]
    """The values of the input that are worth a run. A fault happens with the first."""


def place(w: Writer, scene: Scene, bad: bool, depth: int) -> None:
    if depth:
        w.part(*w.pick(*CALLS), step=w.function(lambda: place(w, scene, bad, depth - 1)))
        return
    with w.new_scope():
        w.emit(f"if {w.condition()} {{" if w.chance(0.15) else "{")
        scene(w, bad)
        w.emit("}")


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)


def generate(seed: int) -> Program:
    w, has_fault, subject = Writer(seed), seed % 2 == 1, SCENES[seed // 2 % len(SCENES)]
    scenes = [(w.pick(*SCENES), False) for _ in range(w.between(0, 2))]
    scenes.insert(w.between(0, len(scenes)), (subject, has_fault))
    for scene, bad in scenes:
        place(w, scene, bad, w.pick(0, 1, 1, 2))
    reads_input = w.chance(0.65)
    lines = [
        *(f"#include <{header}.h>" for header in HEADERS),
        "unsigned char __VERIFIER_nondet_uchar(void);",
        *w.definitions,
        "int main(void) {",
        f"unsigned char in = {'__VERIFIER_nondet_uchar()' if reads_input else w.trigger};",
        "unsigned total = 0;",
        *w.body,
        w.pick('printf("%u\\n", total);\nreturn 0;', "return total & 1;", "if (total == 77) return 1;\nreturn 0;"),
        "}",
    ]
    inputs = (w.trigger, w.trigger ^ 1, 0, 255, w.between(1, 254)) if reads_input else (w.trigger,)
    return Program(seed, subject.__name__, has_fault, indented("\n".join(lines)), ("main", *sorted(w.names)), inputs)
