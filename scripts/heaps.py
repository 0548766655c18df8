#!/usr/bin/env python3
"""Check that shape analysis proves no program in which another search finds a failing run.

    scripts/heaps.py --count 500 --mc target/release/mc

Each program is a correct one that builds, changes and frees a linked structure of any size, with up to two of its
statements dropped, repeated or changed. Many of them still are correct, so proofs and failures are both tested.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PRELUDE = """#include <assert.h>
#include <mc.h>
#include <stdlib.h>
#define ANY __VERIFIER_nondet_bool()
struct node { struct node *next, *prev, *down; int mark; };
struct node *make(int mark) {
  struct node *node = malloc(sizeof *node);
  if (!node) exit(0);
  node->next = node->prev = node->down = 0, node->mark = mark;
  return node;
}
int main(void) {
struct node *a = 0, *b = 0, *c = 0, *d = 0;
"""
FREE = "while (a) { b = a->next; assert(a->mark < 2); free(a); a = b; }"
PROGRAMS = [
    "while (ANY) { b = make(ANY); b->next = a; a = b; } b = 0; while (a) { c = a->next; a->next = b; b = a; a = c; }"
    " a = b; for (b = a; b && b->next; b = b->next) if (ANY) { c = b->next; b->next = c->next; free(c); } " + FREE,
    (
        "a = make(0); b = a; while (ANY) { c = make(1); b->next = c; c->prev = b; b = c; }"
        " for (c = b; c->prev && ANY;) { c = c->prev; } if (c->prev && c->next) { c->prev->next = c->next;"
        " c->next->prev = c->prev; free(c); } a = 0; while (b) { c = b->prev; assert(b->mark == !!c); free(b); b = c; }"
    ),
    (
        "a = make(0); a->next = a; a->prev = a; while (ANY) { for (b = a; ANY;) { b = b->prev; } c = make(1);"
        " c->next = b->next; c->prev = b; b->next->prev = c; b->next = c; } while (a->prev != a) { b = a->prev;"
        " assert(b->mark && b->next == a); b->prev->next = a; a->prev = b->prev; free(b); } free(a);"
    ),
    "while (ANY) { b = make(0); b->next = a; a = b; while (ANY) { c = make(1); c->prev = a; c->next = a->down;"
    " a->down = c; } } for (b = a; b; b = b->next) { while (b->down) { c = b->down; assert(c->prev == b);"
    " b->down = c->next; free(c); } } " + FREE,
    "while (ANY) { b = make(0); b->next = a; a = b; b->down = b; while (ANY) { c = make(1); c->down = b->down;"
    " b->down = c; } } for (b = a; b; b = b->next) { for (c = b->down; c != b; c = d) { d = c->down; free(c); } } "
    + FREE,
    (
        "a = make(0); while (ANY) { for (b = a; b->next && b->down;) { b = ANY ? b->next : b->down; } c = make(1);"
        " c->prev = b; if (b->next) { b->down = c; } else { b->next = c; } } while (a) { if (a->next) { a = a->next; }"
        " else if (a->down) { a = a->down; } else { b = a; a = a->prev; if (a && a->next == b) { a->next = 0; }"
        " else if (a) { a->down = 0; } free(b); } }"
    ),
]
CHANGES = [("next", "prev"), ("prev", "next"), ("down", "next"), *((old, new) for old in "abc" for new in "abc0")]


def mutant(rng: random.Random) -> str:
    parts = re.split(r"(?<=[;{}]) ", rng.choice(PROGRAMS))
    plain = [index for index, part in enumerate(parts) if re.fullmatch(r"(\w[\w>-]* = |free\()[^;]*;", part)]
    for index in rng.sample(plain, rng.randint(0, 2)):
        old, new = rng.choice(CHANGES)
        changed = re.sub(rf"(?<== ){old}\b(?!-)" if new == "0" else rf"\b{old}\b", new, parts[index], count=1)
        guarded = f"if (a && a->next && a->next->next && a->next->next->next && ANY) {{}} else {{ {parts[index]} }}"
        parts[index] = rng.choice(
            [";", parts[index] * 2, changed, changed, guarded, rng.choice([parts[at] for at in plain])]
        )
    return PRELUDE + "\n".join(parts) + "\n}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/debug/mc")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "heap.c")

        def verdict(*options: str) -> str:
            command = [arguments.mc, "verify", file, "--json", "--no-output", *options]
            answer = json.loads(subprocess.run(command, check=False, capture_output=True).stdout)
            return "internal error" if "internal" in answer.get("reason", "") else str(answer["verdict"])

        for seed in range(arguments.first, arguments.first + arguments.count):
            rng = random.Random(seed)
            file.write_text(mutant(rng))
            checked = "--property=" + rng.choice(["all", "default", "valid-memsafety"])
            outcome = verdict(checked, "--algo=shape", "--timeout=2")
            if outcome == "TRUE" and verdict(checked, "--algo=bmc", "--timeout=0.5") == "FALSE":
                outcome = "wrong"
            if outcome not in ("TRUE", "UNKNOWN"):
                print(f"seed {seed}, {checked}: {outcome}\n{file.read_text()}")
            counts[outcome] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return int(bool(counts.keys() - {"TRUE", "UNKNOWN"}))


if __name__ == "__main__":
    sys.exit(main())
