"""Generates programs that call the C library. Each step is a block that passes what it observes to `SEE`.

A correct step has no undefined behaviour, whatever the library does. A careless one draws its sizes and pointers without
regard to the rules, and so has some more often than not.
"""

from collections.abc import Callable
from random import Random

HEADERS = ("ctype", "errno", "limits", "math", "stdarg", "stdint", "stdio", "stdlib", "string", "strings")
HELPERS = """
static int write_list(char *out, size_t room, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vsnprintf(out, room, format, list);
    va_end(list);
    return length;
}
static int print_list(FILE *stream, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vfprintf(stream, format, list);
    va_end(list);
    return length;
}
struct pair { int key, value; };
static int by_key(const void *first, const void *second) {
    const struct pair *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}
static int by_difference(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
#define SEE_BYTES(block) for (size_t i = 0; i < sizeof block; i++) SEE(block[i])
#define SEE_PLACE(call, start) { const char *place = call; SEE(place ? place - (start) : -1); }
"""
INTEGERS = (0, 1, -1, 7, -8, 99, 100, 255, 256, -32769, 65535, 999999999, 2**31 - 1, -(2**31) + 1)
MODIFIERS = {"hh": "int", "h": "int", "": "int", "l": "long", "ll": "long long", "z": "size_t", "j": "intmax_t"}
CLASSES = ("alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit")


def word(rng: Random, longest: int = 5, letters: str = "abAB,") -> str:
    return "".join(rng.choices(letters, k=rng.randint(0, longest)))


def conversion(rng: Random) -> tuple[str, list[str]]:
    """What follows a `%`, and its arguments."""
    kind, arguments = rng.choice("ddiuoxXcs"), []
    flags = "".join(rng.sample("-" if kind in "cs" else "-0+ #" if kind in "oxX" else "-0+ ", rng.randint(0, 1)))
    flags += rng.choice(["", "", "-"])
    width = rng.choice(["", "", "1", "4", "*"])
    precision = "" if kind == "c" else rng.choice(["", "", ".", ".0", ".3", ".*"])
    arguments += [str(rng.randint(-4, 4)) for count in (width, precision) if "*" in count]
    modifier = "" if kind in "cs" else rng.choice(list(MODIFIERS))
    number = f"({MODIFIERS[modifier]})({rng.choice(INTEGERS)} * {rng.choice([1, 1, 4294967291])}LL)"
    arguments.append({"c": "'q'", "s": f'"{word(rng)}"'}.get(kind, number))
    return flags + width + precision + modifier + kind, arguments


def formatted(rng: Random) -> str:
    """A format and its arguments. The format is a literal or not, and names its arguments or not."""
    conversions = [conversion(rng) for _ in range(rng.randint(1, 2))]
    parts = [f"%{text}" for text, _ in conversions]
    if rng.random() < 0.3 and not any("*" in part for part in parts):
        parts = [f"%{index + 1}${part[1:]}" for index, part in enumerate(parts)][::-1]
    text = rng.choice(["", "|", "%%"]).join(parts)
    literal = rng.choice([f'"{text}"', f'"{text}"', f'(char[]){{"{text}"}}'])
    return ", ".join([literal, *(argument for _, arguments in conversions for argument in arguments)])


def text(rng: Random) -> str:
    call = f"{rng.choice(['snprintf', 'write_list'])}(out, {rng.choice([0, 1, 5, 16])}, {formatted(rng)})"
    return f'char out[16] = "untouched"; SEE({call}); SEE_BYTES(out);'


def strings(rng: Random) -> str:
    size, letter = rng.randint(0, 5), rng.choice(["'a'", "','", "0", "0x161"])
    numbers = [f"{name}(a, b)" for name in ("strcmp", "strcasecmp", "strspn", "strcspn")]
    numbers += [f"{name}(a, b, {size})" for name in ("strncmp", "strncasecmp", "memcmp")] + [f"strnlen(a, {size})"]
    places = [f"{name}(a, b)" for name in ("strstr", "strpbrk", "strcpy", "stpcpy", "strcat", "strtok")]
    places += [f"{name}(a, b, {size})" for name in ("strncpy", "strncat", "memcpy")]
    places += [f"strchr(a, {letter})", f"strrchr(a, {letter})", f"memchr(a, {letter}, {size})"]
    places += [f"memmove(a + 1, a, {size})", f"memset(a, {letter}, {size})"]
    return (
        f'char a[12] = "{word(rng)}", b[6] = "{word(rng)}";'
        f" SEE({rng.choice(numbers)}); SEE_PLACE({rng.choice(places)}, a); SEE_BYTES(a);"
    )


def numbers(rng: Random) -> str:
    digits = rng.choice([word(rng, 4, "0179afxz"), str(rng.choice([2**31, 2**32, 2**63, 2**64]) - rng.randint(0, 1))])
    number = rng.choice(["", " ", "-", "+", " -", "0x"]) + digits
    call = f"{rng.choice(['strtol', 'strtoul', 'strtoll', 'strtoull'])}(s, &end, {rng.choice([0, 2, 8, 10, 16, 36])})"
    return f'char s[] = "{number}", *end; errno = 0; SEE({call}); SEE(errno); SEE(end - s);'


def characters(rng: Random) -> str:
    name = rng.choice([f"is{name}" for name in CLASSES] + ["tolower", "toupper"] * 3)
    return f"int c = {rng.choice([-1, 9, 32, 255, rng.randint(0, 127)])}; SEE({name}(c)); SEE(({name})(c));"


def floats(rng: Random) -> str:
    x, y = rng.choices(["0.0", "-0.0", "2.5", "-3.5", "1e30", "-1.5e38", "INFINITY", "NAN"], k=2)
    ty, suffix = rng.choice([("float", "f"), ("double", "")])
    calls = ["signbit(x)", "isinf(x)", f"lround{suffix}(x)", f"llrint{suffix}(x)", f"fdim{suffix}(x, y) > 1"]
    calls += [f"!signbit({name}{suffix}(x, y)) || x != x || y != y" for name in ("fmin", "fmax", "copysign")]
    return f"volatile {ty} x = {x}, y = {y}; errno = 0; SEE({rng.choice(calls)}); SEE(errno);"


def allocation(rng: Random) -> str:
    size = rng.choice(["1", "8", "20", "4000", "SIZE_MAX", "SIZE_MAX / 2 + 1"])
    return (
        f"volatile size_t size = {size}; errno = 0; char *p = {rng.choice(['malloc(size)', 'calloc(size, 2)'])};"
        " SEE(!p); SEE(errno); if (p) { *p = 5; uintptr_t old = (uintptr_t)p;"
        f" size = {rng.choice(['1', '24', '9000', 'SIZE_MAX'])}; char *q = realloc(p, size);"
        " SEE(errno); SEE((uintptr_t)q == old); if (q) p = q; SEE(*p); free(p); }"
    )


def sorting(rng: Random) -> str:
    pairs = [f"{{{rng.randint(0, 3)}, {value}}}" for value in range(rng.randint(1, 4))]
    return (
        f"struct pair v[] = {{{', '.join(pairs)}}}, key = {{{rng.randint(0, 3)}}};"
        f" qsort(v, {len(pairs)}, sizeof *v, by_key); for (int i = 0; i < {len(pairs)}; i++) SEE(v[i].value);"
        f" SEE_PLACE(bsearch(&key, v, {len(pairs)}, sizeof *v, by_key), (char *)v);"
    )


def output(rng: Random) -> str:
    calls = ['fputs("ab", f)', "fputc(0x141, f)", 'fwrite("abcd", 2, 2, f)', "fflush(f)", "!ferror(f)"]
    calls += [f"{name}(f, {formatted(rng)})" for name in ("fprintf", "print_list")]
    path, mode = rng.choice([("/dev/null", "w"), ("/dev/full", "w"), ("/dev/null", "r"), ("/dev/null/none", "w")])
    uses = " ".join(f"SEE({call}); SEE(errno);" for call in rng.choices(calls, k=3))
    return (
        f'errno = 0; FILE *f = fopen("{path}", "{mode}"); SEE(errno); if (f) {{ {uses} SEE(fclose(f)); SEE(errno); }}'
    )


def reading(rng: Random) -> str:
    reads = [
        "SEE(getchar());",
        "SEE(fread(s, 2, 2, stdin));",
        "SEE(!fgets(s, sizeof s, stdin));",
        'SEE(scanf("%ld", &n));',
        'SEE(scanf("%3s %*d %c", s, s + 4));',
    ]
    return (
        f'char s[5] = ""; long n = 0; errno = 0; {rng.choice(reads)} SEE(errno); SEE(n); SEE_BYTES(s);'
        " SEE(feof(stdin)); SEE(ferror(stdin));"
    )


def environment(rng: Random) -> str:
    first, second = rng.choices(["SET", "UNSET"], k=2)
    return f'char *a = getenv("{first}"), *b = getenv("{second}"); SEE(a == b); SEE(a ? *a : -1);'


def careless(rng: Random) -> str:
    a, b = (rng.choice(["a", "a", f"a + {rng.randint(1, 7)}", "heap", "freed", "null"]) for _ in range(2))
    size, printer = rng.choice([0, 1, 3, 8, 9]), rng.choice(["fprintf", "print_list"])
    calls = [f"{name}({a}, {b}, {size})" for name in ("memcpy", "memmove", "memcmp", "strncpy", "strncat", "strncmp")]
    calls += [f"{name}({a}, {b})" for name in ("strcpy", "strcat", "strcmp", "strstr", "strspn", "strtok")]
    calls += [f"memset({a}, 1, {size})", f"memchr({a}, 1, {size})", f"strlen({a})", f"atoi({a})", f"puts({a})"]
    calls += [f"fwrite({a}, 1, {size}, stdout)", f"fread({a}, 1, {size}, stdin)", f"fgets({a}, {size}, stdin)"]
    calls += [f'{printer}(stdout, "{form}", {a})' for form in ("%s", "%1$s", f"%.{size}s")]
    calls += [f'{printer}(stdout, "%s", {size + 1})', f'scanf("%s", {a})', f'sprintf({a}, "%d", {10**size})']
    calls += [f'{name}({a}, {size}, "%s!", {b})' for name in ("snprintf", "write_list")]
    calls += [f"(free({a}), 0)", f"realloc({a}, 2)", f"__builtin_{rng.choice(['clz', 'ctzll'])}(size)"]
    calls += ["fclose(f) + fclose(f)", 'fputs("a", (FILE *)null)', "qsort(far, 3, sizeof *far, by_difference), 0"]
    return (
        f'char a[8] = "{word(rng, 8)}", *volatile null = 0, *heap = malloc(4), *freed = malloc(4);'
        f" volatile int size = {size}; int far[] = {{-2000000000, 0, 2000000000}};"
        ' FILE *f = fopen("/dev/null", "w"); if (!heap || !freed || !f) return 0;'
        f' memcpy(heap, "ab{rng.choice(["c", "cd"])}", 4); *freed = 0; free(freed); SEE(({rng.choice(calls)}) != 0);'
    )


CORRECT: tuple[Callable[[Random], str], ...] = (
    *(text, text, text, strings, strings, numbers, characters, floats),
    *(allocation, sorting, output, output, reading, environment),
)


def program(rng: Random, is_careless: bool) -> str:
    steps = [careless(rng)] if is_careless else [step(rng) for step in rng.sample(CORRECT, 2)]
    includes = "".join(f"#include <{header}.h>\n" for header in HEADERS)
    body = "".join(f"    {{ {step} }}\n" for step in steps)
    return f'{includes}#include "observe.h"\n{HELPERS}\nint main(void) {{\n{body}    FINISH();\n}}\n'


def standard_input(rng: Random) -> str:
    return rng.choice(["", "x", "12 34 z\n", "a\nb\n", "-7", "99999999999999999999 1", "a long word"])
