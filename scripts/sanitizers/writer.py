"""The parts from which scenes write a C program.

Every function body that a scene writes into has `unsigned char in`, the input, and `unsigned total`, which takes the
results. It may leave with `return 0`. A planted fault happens at least when `in` is the writer's `trigger`.
"""

import random
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

INTEGERS = ("char", "unsigned char", "short", "uint16_t", "int", "int", "unsigned", "long", "uint64_t")
SCALARS = (*INTEGERS, "float", "double")
AUTOMATIC = ("local", "vla", "alloca")
HEAP = ("malloc", "realloc", "flexible", "empty trailing", "trailing")
INNER = ("member", "heap member", "row", "member of element", "nested member")
ZEROED = ("static", "global", "calloc", "literal")
PLACES = (*AUTOMATIC, *HEAP, *INNER, *ZEROED)

# Each leaves $value in $to. The first text goes before the function, and the second into it.
COPIES = (
    ("", "$type $to = $value;"),
    ("static $type $same($type v) { return v; }", "$type $to = $same($value);"),
    ("static void $put($type *out, $type v) { *out = v; }", "$type $to;\n$put(&$to, $value);"),
    ("static $type $kept;", "$kept = $value;\n$type $to = $kept;"),
    ("", "$type $from = $value;\n$type $to;\nmemcpy(&$to, &$from, sizeof $to);"),
    ("", "$type $slots[3];\n$slots[in % 3] = $value;\n$type $to = $slots[in % 3];"),
    ("struct $box { char tag; $type v; };", "struct $box $a = {1, $value}, $b;\n$b = $a;\n$type $to = $b.v;"),
    (
        (
            "struct $box { $type v; short spare; };\n"
            "static struct $box $wrap($type v) {\nstruct $box b;\nb.v = v;\nreturn b;\n}"
        ),
        "$type $to = $wrap($value).v;",
    ),
    ("union $cell { $type v; char c; };", "union $cell $a, $b;\n$a.v = $value;\n$b = $a;\n$type $to = $b.v;"),
    (
        (
            "static void $copy(void *to, const void *from, size_t n) {\nunsigned char *t = to;\n"
            "const unsigned char *f = from;\nwhile (n--) *t++ = *f++;\n}"
        ),
        "$type $from = $value;\n$type $to;\n$copy(&$to, &$from, sizeof $to);",
    ),
    ("static $type $same($type v) { return v; }", "$type (*$via)($type) = $same;\n$type $to = $via($value);"),
)

# Each declares $count elements of $type. The third text names them.
ARRAYS = {
    "local": ("", "$type $a[$count];", "$a"),
    "vla": ("", "int $n = $count;\n$type $a[$n];", "$a"),
    "alloca": ("", "$type *$a = alloca($count * sizeof *$a);", "$a"),
    "static": ("", "static $type $a[$count];", "$a"),
    "global": ("$type $a[$count];", "", "$a"),
    "literal": ("", "$type *$a = ($type[$count]){0};", "$a"),
    "malloc": ("", "$type *$a = malloc($count * sizeof *$a);", "$a"),
    "calloc": ("", "$type *$a = calloc($count, sizeof *$a);", "$a"),
    "realloc": (
        "",
        "$type *$old = malloc(sizeof *$old);\nif (!$old) return 0;\n$type *$a = realloc($old, $count * sizeof *$a);",
        "$a",
    ),
    "flexible": (
        "struct $s { long length; $type items[]; };",
        "struct $s *$a = malloc(sizeof *$a + $count * sizeof($type));",
        "$a->items",
    ),
    "empty trailing": (
        "struct $s { $other first; $type items[0]; };",
        "struct $s *$a = malloc(sizeof *$a + $count * sizeof($type));",
        "$a->items",
    ),
    # bounds-strict rejects this idiom, which mc allows, unless the index is applied to a pointer.
    "trailing": (
        "struct $s { $type first; $type items[1]; };",
        "struct $s *$a = malloc(sizeof *$a + ($count - 1) * sizeof($type));",
        "($a->items + 0)",
    ),
    "member": ("struct $s { $other head; $type items[$count]; long tail; };", "struct $s $a;", "$a.items"),
    "heap member": (
        "struct $s { $other head; $type items[$count]; long tail; };",
        "struct $s *$a = malloc(sizeof *$a);",
        "$a->items",
    ),
    "row": ("", "$type $a[3][$count];", "$a[1]"),
    "member of element": (
        "struct $s { $other key; $type items[$count]; char used; };",
        "struct $s $a[3];",
        "$a[in % 3].items",
    ),
    "nested member": (
        "struct $s { int id; struct { $other flag; $type items[$count]; char end; } inner; double weight; };",
        "struct $s $a;",
        "$a.inner.items",
    ),
}


class Writer:
    """In a text, `$x` is the value given for `x`, or else a name that belongs to the current scope."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.trigger = self.random.randrange(256)
        self.definitions: list[str] = []
        self.body: list[str] = []
        self.names: set[str] = set()
        self.scopes = 0
        self.scope = 0

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def expand(self, text: str, /, **values: object) -> str:
        def replacement(match: re.Match[str]) -> str:
            if match[1] in values:
                return self.expand(str(values[match[1]]))
            name = f"{match[1]}_{self.scope}"
            self.names.add(name)
            return name

        return re.sub(r"\$([a-z]+)", replacement, text)

    def define(self, text: str, /, **values: object) -> None:
        self.definitions.append(self.expand(text, **values))

    def emit(self, text: str, /, **values: object) -> None:
        self.body.append(self.expand(text, **values))

    @contextmanager
    def new_scope(self) -> Iterator[None]:
        outer = self.scope
        self.scopes += 1
        self.scope = self.scopes
        yield
        self.scope = outer

    def part(self, definition: str, statements: str, result: str = "", /, **values: object) -> str:
        """Writes a piece whose names are its own. The values may use the caller's names."""
        values = {key: self.expand(str(value)) for key, value in values.items()}
        with self.new_scope():
            self.define(definition, **values)
            self.emit(statements, **values)
            return self.expand(result, **values)

    def condition(self) -> str:
        """Holds for the trigger, and often for no other input."""
        key, mask = self.trigger, self.between(1, 255)
        return self.pick(
            f"(in == {key})",
            f"((in ^ {mask}) == {key ^ mask})",
            f"(in * 3 + 1 == {key * 3 + 1})",
            f"(in / 16 == {key // 16} && in % 16 == {key % 16})",
            f"((in & {mask}) == {key & mask})",
            f"(in >= {key})",
        )

    def number(self, low: int, high: int) -> str:
        """An int from `low` to `high`."""
        span = high - low + 1
        offset = self.pick(f"in % {span}", f"(in < {span} ? in : {span - 1})", f"in * {span} / 256")
        varying = f"({low} + {offset})" if low else f"({offset})"
        return self.pick(varying, varying, f"({self.pick(low, high, self.between(low, high))})")

    def edge(self, low: int, high: int, wrong: int | str, bad: bool) -> str:
        """An int from `low` to `high`, except that it is `wrong` for the trigger if `bad`."""
        if self.chance(0.4) and (wrong == high + 1 or wrong == low - 1):
            first, last = (min(low, int(wrong)), max(high, int(wrong))) if bad else (low, high)
            span = last - first + 1
            return self.carry("int", f"{first} + (in + {(int(wrong) - first - self.trigger) % span}) % {span}")
        special = wrong if bad else self.pick(low, high)
        return self.carry("int", f"{self.condition()} ? {special} : {self.number(low, high)}")

    def carry(self, ctype: str, value: str) -> str:
        """A variable that has the value, after it has gone through calls, structs or memory."""
        for _ in range(self.pick(0, 0, 1, 1, 2)):
            value = self.part(*self.pick(*COPIES), "$to", type=ctype, value=value)
        return value if value.isidentifier() else self.part(*COPIES[0], "$to", type=ctype, value=value)

    def check_allocation(self, pointer: str) -> None:
        self.emit("if ($test) $leave;", test=self.pick(f"!{pointer}", f"{pointer} == NULL"), leave=self.leave())

    def leave(self) -> str:
        return self.pick("return 0", "return 0", "exit(1)", "abort()")

    def array(self, ctype: str, count: int, places: tuple[str, ...] = PLACES, filled: bool = True) -> str:
        """An expression for `count` elements. If they are filled, each is from 0 to 100."""
        definition, declaration, name = ARRAYS[self.pick(*places)]
        name = self.part(definition, declaration, name, type=ctype, count=count, other=self.pick(*SCALARS))
        if re.search(r"\b[cm]alloc", declaration):
            self.check_allocation(name.partition("->")[0].lstrip("("))
        if filled:
            self.fill(ctype, name, count)
        return name

    def fill(self, ctype: str, array: str, count: int | str) -> None:
        texts = self.pick(
            ("", "for (int i = 0; i < $count; i++) $array[i] = $value + i;"),
            ("", "for (int i = $count; i-- > 0;) $array[i] = $value;"),
            ("", "memset($array, 0, $count * sizeof($type));"),
            ("", "for ($type *p = $array; p != $array + $count; p++) *p = $value;"),
            (
                "static void $fill($type *p, size_t n, int v) {\nwhile (n--) *p++ = v;\n}",
                "$fill($array, $count, $value);",
            ),
        )
        self.part(*texts, type=ctype, array=array, count=count, value=self.number(0, 60))

    def access(self, ctype: str, array: str, index: str = "0") -> None:
        """Reads or writes one element."""
        if self.chance(0.3):
            array = self.carry(f"{ctype} *", array)
        texts = self.pick(
            ("", "total += (unsigned)$array[$index];"),
            ("", "total += (unsigned)$array[$index];"),
            ("", "$array[$index] = 7;"),
            ("", "$array[$index] = 9;\nassert($array[$index] == 9);"),
            ("", "$array[$index]++;"),
            ("", "total += *($array + $index) > 3;"),
            ("static $type $get(const $type *p, int i) { return p[i]; }", "total += (unsigned)$get($array, $index);"),
            ("static void $set($type *p) { *p = 1; }", "$set(&$array[$index]);"),
            ("", "$type $v;\nmemcpy(&$v, &$array[$index], sizeof $v);\ntotal += $v != 0;"),
        )
        self.part(*texts, type=ctype, array=array, index=index)

    def decide(self, value: str) -> None:
        """Lets a number from 0 to 127 decide a branch or an address, or leave the program."""
        texts = self.pick(
            ("", "if ($value > 5) total += 3;"),
            (
                "",
                "switch ((int)$value) {\ncase 1: total += 2; break;\ncase 4: total ^= 9; break;\ndefault: total++;\n}",
            ),
            ("static const unsigned char $table[4] = {3, 1, 4, 1};", "total += $table[(int)$value & 3];"),
            ("", 'printf("%d\\n", (int)$value);'),
            ("", "for (int i = 0; i < ((int)$value & 3); i++) total += 2;"),
            ("static int $odd(int v) {\nif (v & 1) return 1;\nreturn 0;\n}", "total += $odd($value);"),
            ("", "int $derived = (int)$value / 2 + 1;\nif ($derived == 2) total++;"),
        )
        self.part(*texts, value=value)

    def function(self, write: Callable[[], None]) -> str:
        """The name of a new function from the input to a total, whose statements `write` emits."""
        outer, self.body = self.body, []
        write()
        statements, self.body = "\n".join(self.body), outer
        text = "static unsigned $step(unsigned char in) {\nunsigned total = 0;\n$statements\nreturn total;\n}"
        return self.part(text, "", "$step", statements=statements)


Scene = Callable[[Writer, bool], None]
"""Writes a piece of a program. If the flag is set it has one fault, and otherwise it stops just short of that."""
