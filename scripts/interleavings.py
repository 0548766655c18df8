#!/usr/bin/env python3
"""Hold mc's verdicts on generated programs with threads against those from trying every interleaving.

    scripts/interleavings.py --count 1000 --mc target/release/mc
    scripts/interleavings.py --show 17

The reference here changes threads between any two accesses, and knows nothing of mc's reduction. The seed of a program
also picks its property and mc's engine. Exits 1 if a verdict differs or is missing.
"""

from __future__ import annotations

import argparse
import itertools
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

PROPERTIES = ("assertions", "no-data-race", "no-deadlock")
ENGINES = ("auto", "auto", "bmc", "impact", "predicate", "trace-abstraction", "k-induction")
# The last one is atomic.
PLACES = ("a", "b", "*cell", "pair.second", "flag")
ATOMIC = len(PLACES) - 1
PRELUDE = """#include <assert.h>
#include <pthread.h>
void __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);
int a, b, cells[2], *const cell = &cells[1];
struct { int first, second; } pair;
_Atomic int flag;
pthread_mutex_t m0 = PTHREAD_MUTEX_INITIALIZER, m1 = PTHREAD_MUTEX_INITIALIZER;
pthread_t t1, t2;
"""


class Step(NamedTuple):
    """One access or one synchronising operation. Each thread has a single register."""

    kind: str
    subject: int = 0
    number: int = 0


@dataclass
class Code:
    text: str
    steps: list[Step]

    def __add__(self, other: Code) -> Code:
        return Code(f"{self.text} {other.text}", self.steps + other.steps)


class State(NamedTuple):
    # -1 until the thread is spawned.
    positions: tuple[int, ...]
    registers: tuple[int, ...]
    memory: tuple[int, ...]
    holders: tuple[int | None, ...]
    in_section: int | None


class Writer:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.places = self.dice.sample(range(len(PLACES)), self.dice.randint(1, 3))
        # How often an access has its place's own lock.
        self.discipline = self.dice.choice((0.0, 0.6, 0.9, 1.0))

    def access(self, place: int) -> Code:
        name, number = PLACES[place], self.dice.randint(1, 2)
        add = [Step("add", place, number)] if place == ATOMIC else [Step("read", place), Step("write", place, number)]
        return self.dice.choice(
            (
                Code(f"r = {name};", [Step("read", place)]),
                Code(f"{name} = r + {number};", [Step("write", place, number)]),
                Code(f"r = ({name} += {number}) - {number};", add),
            )
        )

    def locked(self, lock: int, body: Code) -> Code:
        body += Code(f"pthread_mutex_unlock(&m{lock});", [Step("unlock", lock)])
        if self.dice.random() < 0.1:
            return Code(
                f"if (!pthread_mutex_trylock(&m{lock})) {{ {body.text} }}",
                [Step("try", lock, len(body.steps)), *body.steps],
            )
        return Code(f"pthread_mutex_lock(&m{lock});", [Step("lock", lock)]) + body

    def statement(self, held: frozenset[int], depth: int) -> Code:
        place, roll, number = self.dice.choice(self.places), self.dice.random(), self.dice.randint(0, 3)
        if roll < 0.15:
            return Code(f"assert(r != {number + 1});", [Step("assert", number=number + 1)])
        if roll < 0.3 and depth < 2:
            body = self.block(held, depth + 1)
            return Code(f"if (r == {number}) {{ {body.text} }}", [Step("if", number, len(body.steps)), *body.steps])
        if roll < 0.5 and depth < 2 and (lock := self.dice.randint(0, 1)) not in held:
            return self.locked(lock, self.block(held | {lock}, depth + 1))
        if roll < 0.6 and self.discipline < 1:
            body = self.access(place) + self.access(self.dice.choice(self.places))
            begin = Code("__VERIFIER_atomic_begin();", [Step("begin")])
            return begin + body + Code("__VERIFIER_atomic_end();", [Step("end")])
        if place % 2 not in held and self.dice.random() < self.discipline:
            return self.locked(place % 2, self.access(place))
        return self.access(place)

    def block(self, held: frozenset[int], depth: int) -> Code:
        statements = (self.statement(held, depth) for _ in range(self.dice.randint(1, 2 if depth else 3)))
        return sum(statements, Code("", []))

    def threads(self) -> list[Code]:
        count = self.dice.randint(1, 2)
        threads = [Code("", []), *(self.block(frozenset(), 0) for _ in range(count))]
        for child in range(count, 0, -1):
            # The second thread may be a child of the first, and need not be joined.
            parent = self.dice.choice((0, 0, child - 1))
            parts = [Code(f"pthread_create(&t{child}, 0, thread{child}, 0);", [Step("spawn", child)]), threads[parent]]
            if self.dice.random() < 0.8:
                parts.append(Code(f"pthread_join(t{child}, 0);", [Step("join", child)]))
            parts.insert(self.dice.randint(0, len(parts)), self.block(frozenset(), 0))
            threads[parent] = sum(parts, Code("", []))
        place, number = self.dice.choice(self.places), self.dice.randint(0, 4)
        threads[0] += Code(f"assert({PLACES[place]} != {number});", [Step("read", place), Step("assert", 0, number)])
        return threads


def source(threads: list[Code]) -> str:
    heads = ["int main(void)", *(f"void *thread{number}(void *unused)" for number in range(1, len(threads)))]
    functions = [
        f"{head} {{\n  int r = 0;\n {code.text}\n  return 0;\n}}\n" for head, code in zip(heads, threads, strict=True)
    ]
    return PRELUDE + "".join(reversed(functions))


T = TypeVar("T")


def put(items: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    return (*items[:index], value, *items[index + 1 :])


def take(state: State, thread: int, step: Step, ends: list[int]) -> State | None:
    """The state after the step, or None if the thread must wait."""
    kind, subject, number = step
    register, skipped = state.registers[thread], 0
    if kind in ("read", "add"):
        state = state._replace(registers=put(state.registers, thread, state.memory[subject]))
    if kind in ("write", "add"):
        state = state._replace(memory=put(state.memory, subject, state.registers[thread] + number))
    elif kind in ("lock", "try") and state.holders[subject] is None:
        state = state._replace(holders=put(state.holders, subject, thread))
    elif kind == "lock" or (kind == "join" and state.positions[subject] != ends[subject]):
        return None
    elif kind == "try" or (kind == "if" and register != subject):
        skipped = number
    elif kind == "unlock":
        state = state._replace(holders=put(state.holders, subject, None))
    elif kind in ("begin", "end"):
        state = state._replace(in_section=thread if kind == "begin" else None)
    elif kind == "spawn":
        state = state._replace(positions=put(state.positions, subject, 0))
    return state._replace(positions=put(state.positions, thread, state.positions[thread] + 1 + skipped))


def conflict(first: Step, second: Step) -> bool:
    kinds = {first.kind, second.kind}
    return kinds in ({"write"}, {"read", "write"}) and first.subject == second.subject != ATOMIC


def violated(threads: list[Code]) -> Iterator[str]:
    ends = [len(code.steps) for code in threads]
    start = State((0, *(-1 for _ in threads[1:])), (0,) * len(threads), (0,) * len(PLACES), (None, None), None)
    pending, seen = [start], {start}
    while pending:
        state = pending.pop()
        steps = {own: threads[own].steps[at] for own, at in enumerate(state.positions) if 0 <= at < ends[own]}
        if 0 not in steps:
            continue
        for (first, one), (second, other) in itertools.combinations(steps.items(), 2):
            if conflict(one, other) and state.in_section in (None, first, second):
                yield "no-data-race"
        can_move = False
        for thread, step in steps.items():
            after = take(state, thread, step, ends) if state.in_section in (None, thread) else None
            can_move |= after is not None
            if after and step.kind == "assert" and state.registers[thread] == step.number:
                yield "assertions"
            elif after and after not in seen:
                seen.add(after)
                pending.append(after)
        if not can_move:
            yield "no-deadlock"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/debug/mc")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--show", type=int, metavar="SEED")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(source(Writer(arguments.show).threads()))
        return 0
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(arguments.count):
            threads, file = Writer(seed).threads(), Path(folder, "threads.c")
            file.write_text(source(threads))
            name, engine = PROPERTIES[seed % len(PROPERTIES)], ENGINES[seed % len(ENGINES)]
            expected = "FALSE" if name in violated(threads) else "TRUE"
            options = ["--property", name, "--algo", engine, "--threads=1", "--no-output"]
            done = subprocess.run([arguments.mc, "verify", file, *options], check=False, capture_output=True, text=True)
            verdict = done.stdout.rpartition("Verification result: ")[2].strip()
            agrees = verdict.startswith(expected)
            counts[f"{name} {expected}" if agrees else "differ"] += 1
            if not agrees:
                print(f"seed {seed}, {name} by {engine}: {verdict or done.stderr}, and not {expected}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())))
    return int(counts["differ"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
