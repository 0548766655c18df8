"""Scenes with the data structures and idioms of real code, and a usual mistake in each."""

from .writer import INTEGERS, SCALARS, Scene, Writer


def linked_list(w: Writer, bad: bool) -> None:
    mistake = w.pick("end", "free", "walk") if bad else ""
    w.define(
        """struct $node { $type value; struct $node *next; };
        static struct $node *$push(struct $node *head, int value) {
        struct $node *n = malloc(sizeof *n);
        if (!n) abort();
        n->value = value;
        $link
        return n;
        }""",
        type=w.pick(*SCALARS),
        link="if (head) n->next = head;" if mistake == "end" else "n->next = head;",
    )
    w.emit(
        """struct $node *$head = NULL;
        for (int i = 0; i < $length; i++) $head = $push($head, i);
        for (struct $node *n = $head; n; n = n->next) total += (unsigned)$read->value;
        while ($head) {
        struct $node *n = $head;
        $unlink
        }""",
        length=w.number(1, 4),
        read=f"({w.condition()} ? n->next : n)" if mistake == "walk" else "n",
        unlink="free(n);\n$head = n->next;" if mistake == "free" else "$head = n->next;\nfree(n);",
    )


def tree(w: Writer, bad: bool) -> None:
    w.define(
        """struct $tree { int key; struct $tree *child[2]; };
        static void $insert(struct $tree **at, int key) {
        while (*at) at = &(*at)->child[key > (*at)->key];
        if ((*at = calloc(1, sizeof **at))) (*at)->key = key;
        }
        static unsigned $destroy(struct $tree *t) {
        if (!t) return 0;
        unsigned size = $destroy(t->child[0]) + 1;
        $rest
        return size;
        }""",
        rest="free(t);\nsize += $destroy(t->child[1]);" if bad else "size += $destroy(t->child[1]);\nfree(t);",
    )
    w.emit("struct $tree *$root = NULL;")
    for _ in range(w.between(1, 3)):
        w.emit("$insert(&$root, $key);", key=w.number(0, 9))
    w.emit("total += $destroy($root);")


def container_of(w: Writer, bad: bool) -> None:
    offset = w.pick("offsetof(struct $task, link)", "(size_t)&((struct $task *)0)->link")
    w.define(
        """struct $link { struct $link *next; };
        struct $task { $type priority; char name[$size]; struct $link link; };
        static struct $task *$owner(struct $link *l) { return (struct $task *)((char *)l - $offset); }""",
        type=w.pick(*INTEGERS),
        size=w.between(2, 8),
        offset=offset,
    )
    w.emit(
        """struct $task $a = {1, "a"}, $b = {2, "b"};
        struct $link $head = {&$a.link};
        $a.link.next = &$b.link;
        $b.link.next = &$head;
        for (struct $link *l = $head.next; l != &$head; l = l->next) total += $owner(l)->priority;""",
    )
    link = w.carry("struct $link *", f"{w.condition()} ? {'&$head' if bad else '&$a.link'} : &$b.link")
    w.emit("total += $owner($l)->priority;", l=link)


def ring_buffer(w: Writer, bad: bool) -> None:
    size = w.between(2, 5)
    w.define(
        """struct $ring { $type item[$size]; unsigned head, count; };
        static void $put(struct $ring *r, int v) {
        r->item[r->head] = v;
        if (++r->head $wraps $size) r->head = 0;
        if (r->count < $size) r->count++;
        }""",
        type=w.pick(*SCALARS),
        size=size,
        wraps=">" if bad else w.pick("==", ">="),
    )
    w.emit(
        """struct $ring $r;
        $r.head = $r.count = 0;
        for (int i = 0; i < $n; i++) $put(&$r, i);
        for (unsigned i = 0; i < $r.count; i++) {
        if ($r.item[i] > 1) total++;
        }""",
        n=w.edge(1, size + 1, size + 1, True),
    )


def growing_vector(w: Writer, bad: bool) -> None:
    w.define(
        """struct $vector { $type *data; size_t length, capacity; };
        static bool $append(struct $vector *v, $type x) {
        if (v->length == v->capacity) {
        size_t capacity = v->capacity ? 2 * v->capacity : 2;
        $type *data = realloc(v->data, $bytes);
        if (!data) return false;
        v->data = data;
        v->capacity = capacity;
        }
        v->data[v->length++] = x;
        return true;
        }""",
        type=w.pick("short", "int", "long", "double"),
        bytes="capacity" if bad else "capacity * sizeof *data",
    )
    w.emit(
        """struct $vector $v = {0};
        for (int i = 0; i < $n && $append(&$v, i); i++) total++;
        for (size_t i = 0; i < $v.length; i++) assert($v.data[i] == i);
        free($v.data);""",
        n=w.number(2, 5),
    )


def tagged_union(w: Writer, bad: bool) -> None:
    w.define(
        """enum $kind { $number, $text, $real };
        struct $value { enum $kind kind; union { long n; const char *s; float f; }; };
        static unsigned $weigh(struct $value v) {
        switch (v.kind) {
        case $number: return v.n;
        case $text: return v.s[0];
        default: return v.f > 1;
        }
        }"""
    )
    w.emit(
        """struct $value $values[3] = {{$number, {.n = in + 1}}, {$text, {.s = "hi"}}, {$real, {.f = 1.5f}}};
        if $c $values[0]$change;
        for (int i = 0; i < 3; i++) total += $weigh($values[i]);""",
        c=w.condition(),
        change=".kind = $text" if bad else " = $values[1]",
    )


def dispatch(w: Writer, bad: bool) -> None:
    w.define(
        """static int $twice(void *p) { return 2 * *(int *)p; }
        static int $bump(void *p) { return ++*(int *)p; }
        static int $wide(void *p) { return *(long *)p > 0; }
        static const struct { const char *name; int (*run)(void *); } $commands[] = {
        {"twice", $twice}, {"bump", $bump}, {"last", $last}
        };""",
        last=w.pick("NULL", "$wide"),
    )
    w.emit("int $state = in;\ntotal += $commands[$i].run(&$state);", i=w.edge(0, 1, w.pick(2, 2, 3), bad))


def packet(w: Writer, bad: bool) -> None:
    w.define(
        """struct $header { unsigned version : 3, urgent : 1, length : 4; };
        static unsigned $checksum(const uint8_t *p, size_t size) {
        struct $header h = {p[0] >> 5, p[0] >> 4 & 1, p[0] & 15};
        if (h.length $exceeds size) return 0;
        uint8_t sum = h.version + h.urgent;
        for (const uint8_t *q = p + 1, *end = q + h.length; q < end; q++) sum += *q;
        return sum;
        }""",
        exceeds=">" if bad else ">=",
    )
    size = w.between(3, 7)
    data = w.array("uint8_t", size)
    w.emit("$p[0] = in ^ $key;\ntotal += $checksum($p, $size);", p=data, key=w.trigger ^ size, size=size)


def sorting(w: Writer, bad: bool) -> None:
    ctype, count = w.pick(*INTEGERS), w.between(2, 4)
    array = w.array(ctype, count)
    w.define(
        """static void $sort($type *a, int n) {
        for (int i = 1; i < n; i++) {
        $type key = a[i];
        int j = i;
        for (; $test; j--) a[j] = a[j - 1];
        a[j] = key;
        }
        }""",
        type=ctype,
        test="a[j - 1] > key && j > 0" if bad else "j > 0 && a[j - 1] > key",
    )
    w.emit("$a[0] = 1 + $n;\n$a[$count - 1] = 0;\n$sort($a, $count);", a=array, n=w.number(0, 90), count=count)
    w.emit("assert($a[0] <= $a[1]);", a=array)


def digits(w: Writer, bad: bool) -> None:
    base, most = w.pick((10, 99), (16, 255), (8, 63))
    w.emit(
        """char $text[3], *$p = $text + sizeof $text;
        unsigned $left = $n;
        *--$p = 0;
        do {
        *--$p = "0123456789abcdef"[$left % $base];
        } while ($left /= $base);
        total += strlen($p);""",
        n=w.edge(0, most, most + 1, bad),
        base=base,
    )


def arena(w: Writer, bad: bool) -> None:
    w.define(
        """struct $arena { unsigned char *base; size_t used, size; };
        static void *$take(struct $arena *a, size_t n) {
        size_t start = $start;
        if (start + n > a->size) return NULL;
        a->used = start + n;
        return a->base + start;
        }""",
        start="a->used" if bad else "(a->used + 7) & ~(size_t)7",
    )
    w.emit(
        """struct $arena $a = {malloc(32), 0, 32};
        if (!$a.base) return 0;
        char *$name = $take(&$a, $n);
        long *$count = $take(&$a, sizeof *$count);
        *$name = 'x';
        *$count = in;
        total += *$count + *$name;
        free($a.base);""",
        n=w.number(1, 7),
    )


def cleanup_by_goto(w: Writer, bad: bool) -> None:
    w.define(
        """static int $work(bool fails) {
        int status = 1, *first = malloc(sizeof *first), *second$initial;
        if (!first || fails) goto out;
        second = malloc(sizeof *second);
        if (!second) goto out;
        *first = *second = 0;
        status = *first;
        out:
        free(second);
        free(first);
        return status;
        }""",
        initial="" if bad else " = NULL",
    )
    w.emit("total += $work($c);", c=w.condition())


def variable_arguments(w: Writer, bad: bool) -> None:
    w.define(
        """static unsigned $sum(int n, ...) {
        va_list list;
        va_start(list, n);
        unsigned sum = 0;
        while (n--) sum += *va_arg(list, int *);
        va_end(list);
        return sum;
        }"""
    )
    w.emit("int $x = in, $y = 2;\ntotal += $sum($n, &$x, &$y, (int *)0);", n=w.edge(0, 2, 3, bad))


def tagged_pointer(w: Writer, bad: bool) -> None:
    array = w.array("long", 2)
    w.emit("uintptr_t $word = (uintptr_t)$a | $tag;", a=array, tag=w.edge(0, 3, 4, bad))
    w.emit("total += *(long *)($w & ~(uintptr_t)3) + ($w & 3);", w=w.carry("uintptr_t", "$word"))


SCENES: tuple[Scene, ...] = (
    linked_list,
    tree,
    container_of,
    ring_buffer,
    growing_vector,
    tagged_union,
    dispatch,
    packet,
    sorting,
    digits,
    arena,
    cleanup_by_goto,
    variable_arguments,
    tagged_pointer,
)
