"""Scenes about arithmetic, uninitialised values, control flow and the order of evaluation."""

from .writer import AUTOMATIC, HEAP, INNER, INTEGERS, SCALARS, Scene, Writer

SIGNED = (("int", "INT"), ("long", "LONG"), ("long long", "LLONG"))


def signed_overflow(w: Writer, bad: bool) -> None:
    (ctype, limit), room = w.pick(*SIGNED), w.between(2, 9)
    start, statement = w.pick(
        (f"{limit}_MAX - {room}", "$x = $x + $n;\ntotal += (unsigned)$x;"),
        (f"{limit}_MIN + {room}", "$x -= $n;\ntotal += (unsigned)$x;"),
        (f"{limit}_MAX / {room}", "$x = $x * $n;\ntotal += (unsigned)$x;"),
        (f"{limit}_MIN + {room + 1}", "$x = -($x - $n);\ntotal += (unsigned)$x;"),
        (f"{limit}_MAX - {room}", "for (int i = 0; i < $n; i++) $x++;\ntotal += (unsigned)$x;"),
        (f"{limit}_MAX - {room}", "$type $unused = $x + $n;"),
    )
    w.emit(statement, type=ctype, x=w.carry(ctype, start), n=w.edge(0, room, room + 1, bad))


def promoted_overflow(w: Writer, bad: bool) -> None:
    ctype, limit, wrong, use = w.pick(
        ("uint16_t", 46340, "46341", "uint32_t $square = $x * $x;\ntotal += $square;"),
        ("int", 127, "128", "total += $x * 0x1000000;"),
        ("int", 100, "INT_MIN", "total += abs($x);"),
    )
    w.emit(use, x=w.carry(ctype, w.edge(limit - 20, limit, wrong, bad)))


def division(w: Writer, bad: bool) -> None:
    ctype, limit = w.pick(*SIGNED)
    dividend, wrong = w.pick(("in + 100", 0), ("total", 0), (f"{limit}_MIN", -1))
    statement = w.pick("total += $x / $n;", "total += $x % $n;", "$x /= $n;\ntotal += $x;")
    w.emit(statement, x=w.carry(ctype, f"({ctype})({dividend})"), n=w.edge(1, 9, wrong, bad))


def shift(w: Writer, bad: bool) -> None:
    shifted, most = w.pick(("1u <<", 31), ("1 <<", 30), ("1UL <<", 63), ("in >>", 31), ("-8L >>", 63), ("255 <<", 23))
    if w.chance(0.2):
        w.emit("total += $x << 2;", x=w.edge(0, 50, -1, bad))
    else:
        w.emit("total ^= $shifted $n;", shifted=shifted, n=w.edge(0, most, w.pick(most + 1, most + 1, -1), bad))


def float_conversion(w: Writer, bad: bool) -> None:
    source = w.pick("float", "double", "double")
    target, fits, wrong = w.pick(
        ("unsigned char", "255.5", "256.0"),
        ("signed char", "-128.5", "-129.0"),
        ("short", "32767.5", "32768.0"),
        ("int", "-2147483648.0", "2147483648.0"),
        ("unsigned", "-0.5", "-1.0"),
        ("long", "9e18", "1e19"),
        ("int", "1e9", "NAN"),
        ("uint64_t", "1e19", "INFINITY"),
    )
    usual = w.pick("in / 4.0", "in * 0.25f + 1", "2.5")
    value = w.carry(source, f"{w.condition()} ? {wrong if bad else fits} : {usual}")
    w.define("static $target $narrow($source v) { return v; }", target=target, source=source)
    use = w.pick("total += ($target)$x;", "$target $whole = $x;\ntotal += $whole;", "total += $narrow($x);")
    w.emit(use, target=target, x=value)


def invalid_bool(w: Writer, bad: bool) -> None:
    w.emit("unsigned char $byte = $n;", n=w.edge(0, 1, w.pick(2, 2, 255), bad))
    definition, statements, flag = w.pick(
        ("", "bool $b;\nmemcpy(&$b, &$byte, 1);", "$b"),
        ("union $raw { unsigned char c; bool b; };", "union $raw $u = {$byte};", "$u.b"),
        ("struct $options { char level; bool on; };", "struct $options $o;\nmemset(&$o, $byte, sizeof $o);", "$o.on"),
        ("", "bool $b[2] = {0};\n((unsigned char *)$b)[1] = $byte;", "$b[1]"),
    )
    flag = w.part(definition, statements, flag, byte="$byte")
    w.emit(w.pick("if ($b) total++;", "total += $b;", "total += !$b;", "bool $copy = $b;\ntotal += $copy;"), b=flag)


def vla_size(w: Writer, bad: bool) -> None:
    text = w.pick(
        "$type $a[$n];\nfor (int i = 0; i < $n; i++) $a[i] = i;\ntotal += sizeof $a;",
        "$type $a[2][$n];\ntotal += sizeof $a[0];",
        "typedef $type $row[$n];\ntotal += sizeof($row);",
    )
    w.emit(text, type=w.pick(*SCALARS), n=w.edge(1, 5, w.pick(0, 0, -1), bad))


def builtin_of_zero(w: Writer, bad: bool) -> None:
    w.emit("total += __builtin_$f($n);", f=w.pick("clz", "ctz", "clzl", "ctzll"), n=w.edge(1, 40, 0, bad))


def unreachable(w: Writer, bad: bool) -> None:
    w.define(
        "static int $cost(int kind) {\nswitch (kind) {\ncase 0: return 4;\ncase 1:\ncase 2: return 6;\n}\n$end;\n}",
        end=w.pick("__builtin_unreachable()", "__builtin_unreachable()", "__builtin_trap()", "abort()"),
    )
    w.emit("total += $cost($n);", n=w.edge(0, 2, 3, bad))


def missing_return(w: Writer, bad: bool) -> None:
    w.define("static $type $sign(int v) {\nif (v > 0) return 1;\nif (v == 0) return 0;\n}", type=w.pick(*SCALARS))
    w.emit("$sign(-1);" if w.chance(0.3) else "")
    w.decide(f"$sign({w.edge(0, 9, -1, bad)})")


def unsequenced(w: Writer, bad: bool) -> None:
    w.emit("int $a[8] = {0}, $i = $n, $j = 1;\nint *$p = $c ? &$i : &$j;", n=w.number(0, 3), c=w.condition())
    w.define("static int $add(int x, int y) { return x + y; }")
    wrong, right = w.pick(
        ("$i = $i++ + 1;", "$i = $j++ + 1;"),
        ("$a[$i] = $i++;", "$a[$i] = $j++;"),
        ("total += $i++ + $i++;", "total += $i++ && $i++;"),
        ("total += $add($i++, $i);", "total += $add(($i++, $i), $j);"),
        ("total += ($i = 1) + ($i = 2);", "total += ($i = 1) ? ($i = 2) : $i--;"),
        ("total += (*$p)++ + $i++;", "total += (*$p)++ + $a[0]++;"),
        ("$a[$i++] = $a[$i++];", "$a[$i++] = $a[$j++];"),
    )
    w.emit("$statement\ntotal += $i + $a[1];", statement=wrong if bad else right)


def order_of_calls(w: Writer, bad: bool) -> None:
    w.define(
        "static int $count;\nstatic int $next(void) { return ++$count; }\n"
        "static int $take(int *p) { return (*p)++; }\nstatic int $minus(int x, int y) { return x - y; }"
    )
    w.emit("$count = 0;\nint $n = $start, $first = $n;", start=w.number(0, 9))
    wrong, right = w.pick(
        ("$next() - $next() == -1", "$next() + $next() == 3"),
        ("$minus($next(), $next()) == 1", "abs($minus($next(), $next())) == 1"),
        ("$take(&$n) * 2 + $take(&$n) == 3 * $first + 1", "$take(&$n) + $take(&$n) == 2 * $first + 1"),
        ("$next() + $count == 2", "$next() + $take(&$n) == $first + 1"),
        ("$next() * 4 + $next() * 2 + $next() == 11", "$next() * $next() * $next() == 6"),
    )
    w.emit("bool $holds = $test;\nassert($holds);", test=wrong if bad else right)


def uninitialised_variable(w: Writer, bad: bool) -> None:
    ctype, condition = w.pick(*SCALARS), w.condition()
    w.define("static bool $parse($type *out, bool fails) {\nif (fails) return 0;\n*out = 4;\nreturn 1;\n}", type=ctype)
    assign = w.pick("if (!$c) $x = 3;", "$parse(&$x, $c);", "for (int i = $c; i < 1; i++) $x = i;")
    w.emit("$type $x;\n" + assign, type=ctype, c=condition)
    w.emit("{" if bad else f"if (!{condition}) {{")
    w.decide(w.carry(ctype, "$x"))
    w.emit("}")


def uninitialised_element(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*SCALARS), w.between(3, 8)
    array = w.array(ctype, count, (*AUTOMATIC, *HEAP, *INNER), filled=False)
    w.fill(ctype, array, count - 1)
    w.decide(w.carry(ctype, f"{array}[{w.edge(0, count - 2, count - 1, bad)}]"))


def uninitialised_member(w: Writer, bad: bool) -> None:
    members = w.pick("$type a; $other b; $type c;", "$other b; $type c, a;", "unsigned a : 7, b : 2, c : 7;")
    w.define("struct $s { " + members + " };", type=w.pick(*SCALARS), other=w.pick(*SCALARS))
    w.emit(w.pick("struct $s $own, *$p = &$own;", "struct $s *$p = malloc(sizeof *$p);\nif (!$p) return 0;"))
    w.emit("$p->a = $n;\nif (!$c) $p->c = 2;", n=w.number(0, 60), c=(condition := w.condition()))
    copy = w.carry("struct $s", "*$p")
    w.decide(f"{copy}.c" if bad else w.pick(f"{copy}.a", f"({condition} ? {copy}.a : {copy}.c)"))


def uninitialised_bytes(w: Writer, bad: bool) -> None:
    """Padding, and the part of a union that the stored member does not cover."""
    definition, statements, known = w.pick(
        ("struct $s { char tag; int v; };", "struct $s $x;\n$x.tag = 1;\n$x.v = in;", 1),
        ("struct $s { short tag; long v; };", "struct $s $x;\n$x.tag = 2;\n$x.v = in;", 2),
        ("union $s { uint16_t half; uint64_t whole; };", "union $s $x;\n$x.half = in & 63;", 2),
    )
    name = w.part(definition, statements, "$x")
    w.decide(f"((unsigned char *)&{name})[{w.edge(0, known - 1, known, bad)}]")


def uninitialised_pointer(w: Writer, bad: bool) -> None:
    ctype, condition = w.pick(*INTEGERS), w.condition()
    array = w.array(ctype, 3)
    w.emit("$type *$p;\nif (!$c) $p = $a;", type=ctype, c=condition, a=array)
    w.emit("" if bad else "else $p = $a + 2;", a=array)
    w.access(ctype, "$p")


SCENES: tuple[Scene, ...] = (
    signed_overflow,
    promoted_overflow,
    division,
    shift,
    float_conversion,
    invalid_bool,
    vla_size,
    builtin_of_zero,
    unreachable,
    missing_return,
    unsequenced,
    order_of_calls,
    uninitialised_variable,
    uninitialised_element,
    uninitialised_member,
    uninitialised_bytes,
    uninitialised_pointer,
)
