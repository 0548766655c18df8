"""Scenes about bounds, lifetimes and pointers."""

from .writer import AUTOMATIC, HEAP, INNER, INTEGERS, PLACES, SCALARS, ZEROED, Scene, Writer

WHOLE = (*AUTOMATIC, *ZEROED, "malloc", "realloc")


def index_into(w: Writer, bad: bool, places: tuple[str, ...]) -> None:
    ctype, count = w.pick(*SCALARS), w.between(2, 8)
    array = w.array(ctype, count, places)
    w.access(ctype, array, w.edge(0, count - 1, w.pick(count, count, -1), bad))


def stack_index(w: Writer, bad: bool) -> None:
    index_into(w, bad, (*AUTOMATIC, "literal"))


def global_index(w: Writer, bad: bool) -> None:
    index_into(w, bad, ("static", "global"))


def heap_index(w: Writer, bad: bool) -> None:
    index_into(w, bad, (*HEAP, "calloc"))


def inner_index(w: Writer, bad: bool) -> None:
    index_into(w, bad, INNER)


def loop_bound(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(2, 8)
    array = w.array(ctype, count)
    texts = w.pick(
        ("", "for (int i = 0; i < $n; i++) total += (unsigned)$a[i];"),
        ("", "for (int i = $n - 1; i >= 0; i--) $a[i] = i;"),
        ("", "for (int i = 1; i < $n; i++) $a[i - 1] = $a[i];"),
        ("", "$type *$p = $a;\nfor (int left = $n; left; left--) *$p++ = 2;"),
        (
            (
                "static void $reverse($type *p, int n) {\nfor (int i = 0, j = n - 1; i < j; i++, j--) {\n"
                "$type t = p[i];\np[i] = p[j];\np[j] = t;\n}\n}"
            ),
            "$reverse($a, $n);",
        ),
    )
    w.part(*texts, type=ctype, a=array, n=w.edge(1, count, count + 1, bad))


def matrix(w: Writer, bad: bool) -> None:
    rows, columns, in_row = w.between(2, 4), w.between(2, 4), w.chance(0.3)
    sizes = {"type": w.pick(*SCALARS), "rows": rows, "columns": columns}
    w.emit(
        w.pick(
            "$type $m[$rows][$columns];",
            "static $type $m[$rows][$columns];",
            "int $h = $rows, $w = $columns;\n$type $m[$h][$w];",
            "$type (*$m)[$columns] = malloc($rows * sizeof *$m);\nif (!$m) return 0;",
        )
        + "\nfor (int r = 0; r < $rows; r++) {\nfor (int c = 0; c < $columns; c++) $m[r][c] = r * $columns + c;\n}",
        **sizes,
    )
    row, column = w.edge(0, rows - 1, rows, bad and in_row), w.edge(0, columns - 1, columns, bad and not in_row)
    w.define("static int $at($type m[][$columns], int r, int c) { return m[r][c]; }", **sizes)
    use = w.pick("total += $at($m, $r, $c);", "$m[$r][$c] = 0;", "assert($m[$r][$c] == $r * $columns + $c);")
    w.emit(use, r=row, c=column, **sizes)


def discarded_read(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(2, 6)
    array = w.array(ctype, count)
    read = w.pick("(void)$a[$i];", "$type $unused = $a[$i];", "total += 0 * (int)$a[$i];", "total += ($a[$i], 1);")
    w.emit(read, type=ctype, a=array, i=w.edge(0, count - 1, count, bad))


def short_block(w: Writer, bad: bool) -> None:
    w.define("struct $record { long id; $type values[3]; int last; };", type=w.pick(*SCALARS))
    size = w.pick("sizeof $r", "offsetof(struct $record, last)") if bad else "sizeof *$r"
    w.emit("struct $record *$r = malloc($size);", size=size)
    w.check_allocation("$r")
    store = w.pick("$r->last = 1;", "*$r = (struct $record){0};", "memset($r, 0, sizeof *$r);")
    w.emit("$r->id = in;\nif $c $store\nfree($r);", c=w.condition(), store=store)


def block_function(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*INTEGERS), w.between(2, 6)
    small, large = w.array(ctype, count), w.array(ctype, count + 2)
    call = w.pick("memcpy($s, $l, $n);", "memmove($l, $s, $n);", "memset($s, 0, $n);", "total += !memcmp($s, $l, $n);")
    w.emit(call, s=small, l=large, n=f"{w.edge(0, count, count + 1, bad)} * sizeof({ctype})")


def overlap(w: Writer, bad: bool) -> None:
    array = w.array("char", 12)
    w.emit("memcpy($a + 4, $a, $n);\ntotal += $a[5];", a=array, n=w.edge(1, 4, 5, bad))


def string_copy(w: Writer, bad: bool) -> None:
    size = w.between(4, 9)
    target, length = w.array("char", size, filled=False), w.edge(1, size - 1, size, bad)
    w.emit('char $text[] = "abcdefghijkl";\n$text[$length] = 0;', length=length)
    texts = w.pick(
        ("", "strcpy($to, $from);"),
        ("", "$to[0] = 0;\nstrcat($to, $from);"),
        ("", "memcpy($to, $from, strlen($from) + 1);"),
        ("", 'sprintf($to, "%s", $from);'),
        ("static void $copy(char *d, const char *s) {\nwhile ((*d++ = *s++)) {}\n}", "$copy($to, $from);"),
    )
    w.part(*texts, **{"to": target, "from": "$text"})
    w.emit("assert(strlen($to) == (size_t)$length);", to=target, length=length)


def unterminated_string(w: Writer, bad: bool) -> None:
    size = w.between(3, 8)
    text = w.array("char", size, (*WHOLE, "flexible"), filled=False)
    w.emit('strncpy($s, &"abcdefghij"[10 - $n], $size);', s=text, n=w.edge(0, size - 1, size, bad), size=size)
    use = w.pick(
        "total += strlen($s);",
        "puts($s);",
        "total += strchr($s, 'z') != NULL;",
        "for (const char *p = $s; *p; p++) total += *p;",
    )
    w.emit(use, s=text)


def use_after_free(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(1, 4)
    block = w.array(ctype, count, ("malloc", "calloc", "realloc"))
    alias, condition = w.carry(f"{ctype} *", block), w.condition()
    w.define("static void $release(void *p) { free(p); }")
    w.emit("if $c $free($p);", c=condition, free=w.pick("free", "$release"), p=block)
    w.emit("if ($c) {", c="in < 256" if bad else f"!{condition}")
    w.access(ctype, alias, w.number(0, count - 1))
    w.emit("free($p);\n}", p=block)


def use_after_realloc(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(2, 4)
    block = w.array(ctype, count, ("malloc", "calloc"))
    w.emit("$type *$cursor = $p + 1;\n$type *$grown = realloc($p, 8 * sizeof *$p);", type=ctype, p=block)
    w.check_allocation("$grown")
    w.emit("if (!$c) $cursor = $grown + 1;" if bad else "$cursor = $grown + 1;", c=w.condition())
    w.access(ctype, "$cursor")
    w.emit("free($grown);")


def double_free(w: Writer, bad: bool) -> None:
    block = w.carry("int *", w.array("int", 2, ("malloc", "calloc")))
    w.emit("if $c {\nfree($p);\n$forget\n}\nfree($p);", c=w.condition(), p=block, forget="" if bad else f"{block} = 0;")


def invalid_free(w: Writer, bad: bool) -> None:
    block, other = w.array("int", 4, ("malloc", "calloc")), w.array("int", 4, (*AUTOMATIC, "static", "global"))
    wrong = w.pick(other, f"{block} + 1") if bad else w.pick("NULL", f"&{block}[2] - 2")
    w.emit("free($p);", p=w.carry("int *", f"{w.condition()} ? {wrong} : {block}"))


def use_after_return(w: Writer, bad: bool) -> None:
    ctype, storage = w.pick(*SCALARS), "" if bad else "static "
    w.define(
        "static void $find($type **out, int local) {\n$storage$type own[2] = {1, 2};\nif (local) *out = own;\n}",
        type=ctype,
        storage=storage,
    )
    w.emit("$type $mine[2] = {3, 4}, *$p = $mine;\n$find(&$p, $c);", type=ctype, c=w.condition())
    w.access(ctype, "$p", w.number(0, 1))


def use_after_scope(w: Writer, bad: bool) -> None:
    ctype = w.pick(*SCALARS)
    w.emit("$type $outer = 1, *$p = &$outer;\nif $c {", type=ctype, c=w.condition())
    inner = w.pick(
        "$type $inner = 2;\n$p = &$inner;",
        "$p = &($type){2};",
        "$type $inner[in % 3 + 1];\n$inner[0] = 2;\n$p = $inner;",
    )
    w.emit(inner, type=ctype)
    w.emit("}" if bad else "")
    w.access(ctype, "$p")
    w.emit("" if bad else "}")


def null_pointer(w: Writer, bad: bool) -> None:
    w.define(
        "struct $entry { int key; $type value[2]; };\n"
        "static struct $entry *$lookup(struct $entry *e, int n, int key) {\n"
        "for (int i = 0; i < n; i++) {\nif (e[i].key == key) return &e[i];\n}\nreturn NULL;\n}",
        type=(ctype := w.pick(*SCALARS)),
    )
    checked = not bad and w.chance(0.5)
    w.emit("struct $entry $entries[] = {{0, {5, 6}}, {1, {7}}, {.key = 2}};")
    w.emit("struct $entry *$found = $lookup($entries, 3, $key);", key=w.edge(0, 2, 3, bad or checked))
    w.emit("if ($found) {" if checked else "{")
    w.access(ctype, "$found->value", w.number(0, 1))
    w.emit("}")


def unchecked_allocation(w: Writer, bad: bool) -> None:
    ctype = w.pick(*SCALARS)
    w.define(
        "static void *$allocate(size_t n) {\nvoid *p = $call;\n$check\nreturn p;\n}",
        call=w.pick("malloc(n)", "calloc(1, n)", "realloc(NULL, n)"),
        check="" if bad else w.pick("if (!p) abort();", "if (!p) exit(2);"),
    )
    w.emit("$type *$p = $allocate(3 * sizeof *$p);", type=ctype)
    w.fill(ctype, "$p", 3)
    w.emit("free($p);")


def read_only(w: Writer, bad: bool) -> None:
    w.define('static const char $fixed[] = "fixed";\nstatic const struct { int id; char name[4]; } $item = {1, "abc"};')
    w.emit('char $own[] = "own";')
    text = w.carry("char *", f"{w.condition()} ? (char *){w.pick('$fixed', '$item.name', '__func__')} : $own")
    w.emit("$s[1] = 'x';" if bad else "$own[0] = $s[1];", s=text)


def misaligned(w: Writer, bad: bool) -> None:
    ctype, size = w.pick(("uint16_t", 2), ("uint32_t", 4), ("uint64_t", 8), ("double", 8))
    w.emit(w.pick("unsigned char *$b = calloc(32, 1);\nif (!$b) return 0;", "_Alignas(8) unsigned char $b[32] = {0};"))
    if not bad and w.chance(0.3):
        w.define("struct __attribute__((packed)) $wire { char tag; $type v; };", type=ctype)
        w.emit("total += ((struct $wire *)($b + $at))->v == 0;", at=w.number(0, 9))
        return
    offset = f"{w.number(0, 2)} * {size} + {w.edge(0, 0, size // 2, bad)}"
    w.emit(w.pick("total += *$p == 0;", "*$p = 1;"), p=w.carry(f"{ctype} *", f"({ctype} *)($b + {offset})"))


def pointer_arithmetic(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(2, 8)
    array = w.array(ctype, count, WHOLE)
    step = w.edge(0, count, w.pick(count + 1, -1, 1000), bad)
    use = w.pick("total += $p - $a;", "total += $p < $a + $count;", "total += (unsigned)*($p - $step);")
    w.emit(use, p=w.carry(f"{ctype} *", f"{array} + {step}"), a=array, count=count, step=step)


def pointer_overflow(w: Writer, bad: bool) -> None:
    array = w.array("char", 8)
    w.emit("size_t $length = $c ? $huge : 8;", c=w.condition(), huge="SIZE_MAX / 2 + 2" if bad else "0")
    w.emit("char *$end = $a + $length;\ntotal += $end != $a;", a=array)


def two_pointers(w: Writer, bad: bool, operators: tuple[str, ...]) -> None:
    ctype = w.pick(*SCALARS)
    first, second = w.array(ctype, 4, PLACES), w.array(ctype, 4, PLACES)
    pointer = w.carry(f"{ctype} *", f"{w.condition()} ? {second if bad else first} + 1 : {first} + {w.number(0, 4)}")
    w.emit("total += ($p $operator $a) + ($p == $b + 1);", p=pointer, operator=w.pick(*operators), a=first, b=second)


def pointer_comparison(w: Writer, bad: bool) -> None:
    two_pointers(w, bad, ("<", "<=", ">", ">="))


def pointer_subtraction(w: Writer, bad: bool) -> None:
    two_pointers(w, bad, ("-",))


def null_argument(w: Writer, bad: bool) -> None:
    w.emit('char $text[4] = "abc", $copy[4];')
    pointer = w.carry("char *", f"{w.condition()} ? {'NULL' if bad else '$text + 1'} : $text")
    call = w.pick("total += strlen($p);", "memcpy($copy, $p, $n);", "memset($p, 0, $n);", 'total += !strcmp($p, "b");')
    w.emit(call, p=pointer, n=w.carry("int", w.number(0, 2)))


SCENES: tuple[Scene, ...] = (
    stack_index,
    global_index,
    heap_index,
    inner_index,
    loop_bound,
    matrix,
    discarded_read,
    short_block,
    block_function,
    overlap,
    string_copy,
    unterminated_string,
    use_after_free,
    use_after_realloc,
    double_free,
    invalid_free,
    use_after_return,
    use_after_scope,
    null_pointer,
    unchecked_allocation,
    read_only,
    misaligned,
    pointer_arithmetic,
    pointer_overflow,
    pointer_comparison,
    pointer_subtraction,
    null_argument,
)
