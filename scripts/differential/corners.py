"""Programs on the corners of C that csmith leaves out. Each case gives declarations, and statements for a function."""

from collections.abc import Callable, Collection
from random import Random

from .records import Shape, initializer, record
from .values import FLOATS, constant, expression, integer_type, update

Case = tuple[list[str], list[str]]


def variables(random: Random, count: int) -> tuple[list[str], list[str]]:
    names = [f"v{index}" for index in range(count)]
    return names, [f"{integer_type(random)} {name} = opaque({constant(random)});" for name in names]


def conversions(random: Random, tag: str) -> Case:
    names, body = variables(random, 4)
    for _ in range(4):
        target, *others = random.sample(names, len(names))
        value = expression(random, names, 3)
        body += [f"mix({value});", f"mix(sizeof(+{value}));", f"mix({update(random, target, others)});"]
    body += [f"mix({tag}[0] + {tag}[1]);", "mix(_Generic(v0 + v1, int: 1, unsigned: 2, long: 3, default: 4));"]
    body += ["#ifdef __SIZEOF_INT128__", "mix(((__int128)v0 * v1 << 40) / 7 >> 50);", "#endif"]
    return [f"static long long {tag}[] = {{ {expression(random, [], 3)}, {expression(random, [], 3)} }};"], body


def shapes(random: Random, tag: str, allow_union: bool) -> tuple[list[str], Shape]:
    top: list[str] = []
    made: list[Shape] = []
    for index in range(random.randint(1, 3)):
        text, shape = record(random, f"{tag}{index}", made, allow_union)
        top.append(text)
        made.append(shape)
    return top, made[-1]


def layout(random: Random, tag: str) -> Case:
    """A static's padding is zero, so all its bytes can be compared."""
    top, shape = shapes(random, tag, True)
    top.append(f"static {shape.name} {tag} = {initializer(random, shape)};")
    body = [f"mix(sizeof {tag});", f"mix(_Alignof({shape.name}));"]
    addressable = [path for path, part in shape.paths() if not part.is_bit_field]
    body += [f"mix(offsetof({shape.name}, {path[1:]}));" for path in addressable[:6]]
    for path in random.choices(shape.scalars(), k=3):
        body += [f"mix({update(random, tag + path, [f'opaque({constant(random)})'])});"]
    body += [f"for (unsigned i = 0; i < sizeof {tag} && i < 48; i++) mix(((unsigned char *)&{tag})[i]);"]
    return top, body


def struct_values(random: Random, tag: str) -> Case:
    top, shape = shapes(random, tag, False)
    name, scalars = shape.name, shape.scalars()
    change = update(random, "s" + random.choice(scalars), ["x"])
    top.append(f"static {name} {tag}_change(int x, {name} s) {{ {change}; return s; }}")
    body = [f"{name} a = {initializer(random, shape)}, b = {tag}_change(opaque(5), a), c;"]
    body += [f"c = opaque({random.randrange(2)}) ? b : ({name}){initializer(random, shape)};"]
    body += random.choice([[], [f"{name} *p = &a;", f"b = *p = {tag}_change(3, c);"]])
    leaves = [whole + path for whole in "abc" for path in scalars]
    body += [f"mix({expression(random, leaves)});", f"mix({tag}_change(1, c){random.choice(scalars)});"]
    return top, body + [f"mix({leaf});" for leaf in random.sample(leaves, min(len(leaves), 12))]


def floats(random: Random, _tag: str) -> Case:
    def number() -> str:
        return random.choice(["0.1", "2.5f", "1e-3L", "0x1.8p3", "3", "16777217", ".5", "7.", "1e-40f", "0.0"])

    body = [f"{random.choice(FLOATS)} {name} = (int)opaque({random.randint(-99, 99)}) * {number()};" for name in "xyz"]
    for _ in range(2):
        left, right = random.choice("xyz"), random.choice(["x", "y", "z", number()])
        function = random.choice(["fabs", "floor", "ceil", "trunc", "round", "rint"]) + random.choice(["", "f", "l"])
        value = random.choice([f"{left} {random.choice('+-*')} {right}", f"{function}({left})", f"{left} / 3"])
        value = random.choice([value, value, f"sqrt(fabs({left}))", f"copysign({left}, {right})", f"modf({left}, &w)"])
        body += ["{ double w; union { double d; uint64_t u; } bits = { " + value + " }; mix(bits.u); }"]
        body += [f"mix({left} {random.choice(['<', '==', '>='])} {right});", f"mix((long long){left});"]
        body += [f"mix(fpclassify({left} / {right}));", f"mix(!{left});", f"mix(!!signbit({left}));"]
    return ["#include <math.h>"], body


def variable_arguments(random: Random, tag: str) -> Case:
    promoted = {"char": "int", "float": "double", "unsigned short": "int"}
    types = random.choices([*promoted, "long", "long long", "long double", f"struct {tag}"], k=random.randint(1, 5))
    reads, values = [], []
    for ty in types:
        is_struct = ty.startswith("struct")
        reads.append(f"mix((long long)va_arg(copy, {promoted.get(ty, ty)}){'.b[2]' * is_struct});")
        number = f"(short)opaque({constant(random)})"
        values.append(f"({ty}){{ 1, {{ 2, 3, {number} }} }}" if is_struct else f"({ty}){number}")
    top = ["#include <stdarg.h>", f"struct {tag} {{ char a; short b[3]; }};"]
    top += [f"static void {tag}_read(va_list list) {{ va_list copy; va_copy(copy, list); {' '.join(reads)} }}"]
    top += [f"void {tag}(int n, ...) {{ va_list list; va_start(list, n); {tag}_read(list); va_end(list); }}"]
    return top, [f"{tag}(0, {', '.join(values)});"]


def jumps(random: Random, tag: str) -> Case:
    names, body = variables(random, 2)
    labels = [f"case {low}{random.choice(['', f' ... {low + 1}'])}:" for low in range(-2, 6, 2)] + ["default:"]
    endings = ["break;", "continue;", "", f"goto {tag}_out;", f"goto {tag}_in;"]
    arms = [
        f"{label} {{ int __attribute__((cleanup({tag}))) c = i; mix({expression(random, names)}); "
        f"if (v{random.randrange(2)}++ & 1) {{ {random.choice(endings)} }} }} {random.choice(endings[:3])}"
        for label in random.sample(labels, len(labels))
    ]
    body += ["for (int i = -2; i < 5; i++) {", f"switch (({integer_type(random)})i) {{", *arms, "}"]
    body += [f"if (i & 1) {{ int a[2]; mix(7); {tag}_in: a[1] = i; mix(({{ if (i == 3) continue; a[1]; }})); }}", "}"]
    return [f"static void {tag}(int *p) {{ mix(*p); }}"], [*body, f"{tag}_out: mix(v0);"]


def order(random: Random, tag: str) -> Case:
    top = [f"static int {tag};", f"static int {tag}_next(int k) {{ return {tag} = ({tag} * 3 + k) & 3; }}"]
    top += [f"static int {tag}_old(a, b, c) char b; {{ mix(a), mix(b), mix(c); return a; }}"]
    top += [f"static int (*const {tag}_table[])(int) = {{ {tag}_next, &{tag}_next }};"]

    def call() -> str:
        return f"{random.choice([f'{tag}_next', f'(*{tag}_table[1])'])}(opaque({random.randrange(9)}))"

    def either() -> str:
        return random.choice([call(), tag])

    body = ["int a[4] = { [1 ... 2] = 5 };", f"{tag}_old({either()}, {call()}, {either()});"]
    body += [f"mix({call()} {random.choice('-<|')} {call()});", f"a[{call()}] {random.choice(['=', '+='])} {call()};"]
    body += [f"{tag} {random.choice('+^')}= {call()};", "for (int i = 0; i < 4; i++) mix(a[i]);", f"mix({tag});"]
    return top, body


def variable_arrays(random: Random, tag: str) -> Case:
    ty, rows, columns = integer_type(random), random.randint(1, 3), random.randint(1, 3)
    top = [f"static long {tag}(int n, int m, {ty} a[n][m]) {{ return a[n - 1][m - 1] + sizeof *a; }}"]
    body = [f"int n = opaque({rows}), m = opaque({columns});", f"typedef {ty} row[m++];", "row a[n], *p = a + n;"]
    body += [f"for (int i = 0; i < n; i++) for (int j = 0; j < m - 1; j++) a[i][j] = {expression(random, ['i', 'j'])};"]
    body += [
        "mix(sizeof a);",
        "mix(p - a);",
        "mix((*--p)[0]);",
        f"mix({tag}(n, m - 1, a));",
        "mix(sizeof(char[n++][m]));",
    ]
    return top, [*body, "mix(n);", f"mix(*({ty} *)((uintptr_t)a + sizeof a - sizeof **a));"]


def library(random: Random, _tag: str) -> Case:
    def text() -> str:
        return (
            '"'
            + "".join(random.choices(["a", "b", "B", "1", "9", " ", "-", "0x", r"\377"], k=random.randrange(5)))
            + '"'
        )

    def conversion() -> str:
        flags = "".join(random.sample("-+0 ", random.randrange(3))) + random.choice(["", "5", ".3", "6.0", "4.2"])
        size, ty = random.choice([("", "int"), ("hh", "int"), ("h", "int"), ("l", "long"), ("ll", "long long")])
        return f'"%{flags}{size}{random.choice("diuxXo")}|%-3.2s%c%%", ({ty}){constant(random)}, t, 65'

    size, byte = random.randrange(6), random.choice(["'a'", "'1'", "0", "255"])
    bits = f"opaque({constant(random)})"
    overflow = f"__builtin_{random.choice(['add', 'sub', 'mul'])}_overflow"
    calls = [
        "strlen(s)",
        "strcmp(s, t) > 0",
        f"strncmp(s, t, {size}) < 0",
        f"memcmp(s, t, {size}) > 0",
        "strcasecmp(s, t) < 0",
        "strspn(s, t) + 8 * strcspn(s, t)",
        f"({random.choice(['strchr', 'strrchr'])}(s, {byte}) ?: s + 20) - s",
        "(strstr(s, t) ?: s + 20) - s",
        "(strtok(s, t) ?: s + 20) - s",
        "*strcat(s, t)",
        f"*strncpy(s, t, {size})",
        f"*strncat(s, t, {size})",
        f"*(char *)memmove(s + 1, s, {size})",
        f"snprintf(s, {random.choice([size, 20])}, {conversion()})",
        f"({{ char *end; strtol(t, &end, {random.choice([0, 10, 16])}) * 16 + (end - t); }})",
        f"!!is{random.choice(['alpha', 'digit', 'space', 'punct', 'xdigit', 'upper'])}({random.randrange(-1, 256)})",
        f"!!(is{random.choice(['alnum', 'cntrl', 'print', 'graph', 'lower'])})(*t & 255) + toupper(*t)",
        f"__builtin_{random.choice(['popcount', 'clz', 'ctz', 'ffs', 'parity'])}{random.choice(['', 'l', 'll'])}({bits} | 256)",
        f"__builtin_bswap{random.choice([16, 32, 64])}({bits})",
        f"({{ {random.choice(['short', 'unsigned', 'long long'])} r; int o = {overflow}({constant(random)}, {constant(random)}, &r); r * 2 + o; }})",
        f"({{ char *p = calloc(4, 2); memcpy(p, t, 5); p = realloc(p, {size + 3}); int c = p[2]; free(p); c; }})",
    ]
    body = [f"char s[40] = {text()}, t[12] = {text()};", *(f"mix({call});" for call in random.sample(calls, 4))]
    top = [f"#include <{header}.h>" for header in ("ctype", "stdio", "stdlib", "string")]
    return top, [*body, "for (int i = 0; i < 20; i++) mix(s[i]);"]


CASES: list[Callable[[Random, str], Case]] = [
    conversions,
    layout,
    layout,
    struct_values,
    floats,
    variable_arguments,
    jumps,
    order,
    variable_arrays,
    library,
]


def program(seed: int, left_out: Collection[str] = ()) -> str:
    random = Random(seed)
    lines, calls = ['#include "csmith.h"'], []
    cases = [case for case in CASES if case.__name__ not in left_out]
    for index, case in enumerate(random.choices(cases, k=3)):
        name = f"{case.__name__}_{index}"
        top, body = case(random, "abc"[index] + "_")
        lines += [*top, f"static void {name}(void) {{", *(f"    {line}" for line in body), "}"]
        calls.append(f"{name}();")
    return "\n".join([*lines, f"int main(void) {{ {' '.join(calls)} finish(); }}", ""])
