//! The facts of small programs, and those of generated programs against their runs.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;

use super::{Content, Escapes, Facts, Order, Regions};
use crate::kernel::exec::{Access, Interpreter, ObjectId, Observer, Oracle, Request, State, Value};
use crate::kernel::frontend::{self, FrontendOptions};
use crate::kernel::program::{EdgeId, Expr, ExprKind, Op, Program, SiteId, Ty};
use crate::task::{Cancel, Property};

const PROTOTYPES: &str = "void reach_error(void); int __VERIFIER_nondet_int(void); void __VERIFIER_assume(int); \
    void *malloc(unsigned long); void *calloc(unsigned long, unsigned long); void free(void *); \
    void *memcpy(void *, const void *, unsigned long); void *memmove(void *, const void *, unsigned long); \
    void *memset(void *, int, unsigned long); void __VERIFIER_nondet_memory(void *, unsigned long); \
    void exit(int); void abort(void); ";

/// A preprocessed program under the property's rules, before any pass. Its lines keep their numbers.
pub(crate) fn lowered(source: &str, property: &Property) -> Program {
    let file = tempfile::Builder::new().suffix(".i").tempfile().unwrap();
    std::fs::write(&file, format!("{PROTOTYPES}{source}\n")).unwrap();
    let watched_functions = property.error_functions().map(str::to_owned).collect();
    let options = FrontendOptions { watched_functions, rules: property.rules(), ..Default::default() };
    frontend::load(&[file.path().into()], &options, &Cancel::default()).unwrap()
}

struct Subject {
    program: Program,
    facts: Facts,
}

impl Subject {
    fn new(source: &str) -> Self {
        let program = lowered(source, &Property::default());
        Self { facts: Facts::of(&program), program }
    }

    fn variable(&self, name: &str) -> Expr {
        let id = self.program.variables.position(|variable| variable.name == name).expect(name);
        Expr { ty: self.program.variables[id].ty, kind: ExprKind::Var(id) }
    }

    fn site(&self, name: &str) -> SiteId {
        self.program.sites.position(|site| site.name == name).expect(name)
    }

    /// Those of the one-letter objects that the pointer may lead to.
    fn targets(&self, pointer: &str) -> String {
        let class = self.facts.regions.class_of(&self.variable(pointer));
        self.letters(self.program.sites.indices().filter(|&site| Some(self.facts.regions.class_of_site(site)) == class))
    }

    fn letters(&self, sites: impl IntoIterator<Item = SiteId>) -> String {
        let names = sites.into_iter().map(|site| self.program.sites[site].name.as_str());
        names.filter(|name| name.len() == 1).sorted().collect()
    }

    /// A letter for the region of each byte of the object, a capital at the start of a cell, and a dot for no region.
    fn cells(&self, object: &str, size: i128) -> String {
        let regions = &self.facts.regions;
        let own = regions.in_class(regions.class_of_site(self.site(object)));
        let letter = |offset| {
            let places = own.iter().zip('a'..).filter_map(|(&id, letter)| {
                Some(if regions.all[id].place_in_cell(offset)? == 0 { letter.to_ascii_uppercase() } else { letter })
            });
            places.at_most_one().unwrap_or_else(|_| panic!("regions overlap")).unwrap_or('.')
        };
        (0..size).map(letter).collect()
    }

    fn contents(&self, object: &str) -> Vec<Content> {
        let regions = &self.facts.regions;
        regions.in_class(regions.class_of_site(self.site(object))).iter().map(|&id| regions.all[id].content).collect()
    }
}

#[test]
fn pointers_share_a_class_only_if_values_flow_between_them() {
    let subject = Subject::new(
        "int a, b, c, d; int *same(int *x) { return x; }
        int main(int n) { int *p = n ? &a : &b, *q = same(&c), *r = &d, *null = 0; return *p + *q + *r + *null; }",
    );
    assert_eq!(["p", "q", "r", "null"].map(|pointer| subject.targets(pointer)), ["ab", "c", "d", ""]);
}

#[test]
fn pointers_are_followed_through_stores_and_copies() {
    let subject = Subject::new(
        "int a, b; int *from[1], *to[1], *other[1];
        int main(void) { from[0] = &a; other[0] = &b; memcpy(to, from, 8); int *p = to[0], *q = other[0]; return *p + *q; }",
    );
    assert_eq!([subject.targets("p"), subject.targets("q")], ["a", "b"]);
}

#[test]
fn an_integer_leads_back_to_every_converted_object_and_to_no_other() {
    let source =
        "int a, b, c; int main(void) { long x = (long)&a, y = (long)&b; int *q = &c, *r = &a, *p = BACK; return *p; }";
    let subject = Subject::new(&source.replace("BACK", "(int *)x"));
    assert_eq!([subject.targets("p"), subject.targets("q")], ["ab", "c"]);
    assert!(!subject.facts.regions.is_offset_multiple(&subject.variable("p"), 2));
    let one_way = Subject::new(&source.replace("BACK", "r"));
    assert_eq!(one_way.targets("p"), "a");
    assert!(one_way.facts.regions.exposes_objects() && !one_way.facts.regions.converts_back());
}

#[test]
fn a_pointer_that_is_copied_byte_by_byte_keeps_its_class() {
    let subject = Subject::new(
        "int a; int *from, *to;
        int main(void) { from = &a; for (int i = 0; i < 8; i++) ((char *)&to)[i] = ((char *)&from)[i]; int *p = to; return *p; }",
    );
    assert_eq!(subject.targets("p"), "a");
    assert_eq!(subject.contents("to"), [Content::Mixed]);
}

#[test]
fn offsets_are_known_up_to_a_stride() {
    let subject = Subject::new(
        "long a[8]; int main(int n) {
            char *start = (char *)a, *element = (char *)(a + n), *scaled = start + 4 * n, *any = start + n, *walk = start;
            while (n--) walk += 6;
        }",
    );
    let regions = &subject.facts.regions;
    let pointers = ["start", "element", "scaled", "any", "walk"].map(|name| subject.variable(name));
    let divisor = |pointer| (1..=16).rfind(|&of| regions.is_offset_multiple(pointer, of)).unwrap();
    assert_eq!(pointers.each_ref().map(divisor), [16, 8, 4, 1, 6]);
    assert_eq!(pointers.each_ref().map(|pointer| regions.is_at_start(pointer)), [true, false, false, false, false]);
}

#[test]
fn cells_are_as_wide_as_every_access_allows() {
    for (body, cells) in [
        ("s[0].x = s[0].y;", "AaaaBbbb................"),
        ("s[n].x = s[n].z;", "Aaaa....BbbbAaaa....Bbbb"),
        ("s[0].x = ((short *)s)[1];", "AaAa...................."),
        ("s[0].x = *(int *)((char *)s + 3);", "AAAAAAA................."),
        ("s[0].x = ((int *)s)[n];", "AaaaAaaaAaaaAaaaAaaaAaaa"),
        ("s[0].x = ((char *)s)[n];", "AAAAAAAAAAAAAAAAAAAAAAAA"),
        ("s[0].x = s[0].y; memset(s, 0, 6);", "AaaaBbBb................"),
        ("s[0].x = s[0].y; memset(s, 0, n);", "AAAABBBB................"),
        ("s[0].x = 1; s[1] = s[0];", "Aaaa........Aaaa........"),
        ("s[n].x = *(long *)&s[n].z;", "AaaaAaaaAaaaAaaaAaaaAaaa"),
    ] {
        let subject = Subject::new(&format!("struct {{ int x, y, z; }} s[2]; int main(int n) {{ {body} }}"));
        assert_eq!(subject.cells("s", 24), cells, "{body}");
    }
}

#[test]
fn a_region_holds_pointers_only_if_each_is_accessed_whole() {
    use Content::{Mixed, Numbers, Pointers};
    for (body, contents) in [
        ("s[0].n = 1;", &[Pointers, Numbers][..]),
        ("memset(s, 0, 8);", &[Pointers]),
        ("memset(s, 0, 4);", &[Mixed]),
        ("s[0].n = *(long *)s;", &[Mixed, Numbers]),
        ("__VERIFIER_nondet_memory(s, 8);", &[Mixed]),
    ] {
        let source = format!("int a; struct {{ int *p; long n; }} s[1]; int main(void) {{ s[0].p = &a; {body} }}");
        assert_eq!(Subject::new(&source).contents("s"), contents, "{body}");
    }
}

#[test]
fn objects_escape_by_inclusion_through_memory_and_integers() {
    let subject = Subject::new(
        "int a, b, c, *h[1], *k[1]; int peek(int *x) { return *x; }
        int main(void) {
            int *p = &a, **table = h, **copy = k;
            long number = (long)&c + 1, value = peek(p) + peek(&b), test = p == &b;
            h[0] = &b;
            memcpy(k, h, 8);
        }",
    );
    let escapes = Escapes::of(&subject.program);
    let reached = |name| subject.letters(escapes.reachable_from([&subject.variable(name)]));
    assert_eq!(["p", "table", "copy", "number", "value", "test"].map(reached), ["a", "bh", "bk", "c", "", ""]);
}

#[test]
fn reuse_is_observable_only_if_a_kept_address_meets_a_later_one() {
    for (body, may_follow, is_observable) in [
        ("long old = (long)p; free(p); return old == (long)malloc(1);", true, true),
        ("long old = (long)p; free(p); long new = (long)malloc(1); return old == new;", true, true),
        ("long old[1] = {(long)p}; free(p); return old[0] == (long)malloc(1);", true, true),
        ("long old = (long)p; free(p); malloc(1); return old == 4096;", true, false),
        ("long old = (long)p, new = (long)malloc(1); free(p); return old == new;", false, false),
        ("free(p); return p == malloc(1);", true, false),
    ] {
        let subject = Subject::new(&format!("int main(void) {{ void *p = malloc(1); {body} }}"));
        let (reuse, class) = (&subject.facts.reuse, subject.facts.regions.class_of(&subject.variable("p")).unwrap());
        assert_eq!((reuse.may_follow(class), reuse.is_observable), (may_follow, is_observable), "{body}");
    }
}

#[test]
fn each_edge_leads_forwards_or_to_the_head_of_a_loop_around_it() {
    for (body, loops) in [
        ("if (n) n = 1; else n = 2;", 0),
        ("while (n) n--; do n++; while (n < 9);", 2),
        ("while (n) { for (int i = 0; i < n; i++) if (i == 3) continue; else if (i == 5) break; n--; }", 2),
        ("if (n) goto second; first: n++; second: if (n < 9) goto first;", 1),
    ] {
        let program = lowered(&format!("int main(int n) {{ {body} return n; }}"), &Property::default());
        let order = Order::of(&program);
        assert_eq!(program.locations.indices().filter_map(|head| order.latch(head)).count(), loops, "{body}");
        for edge in &program.edges {
            let (from, to) = (order.position(edge.from), order.position(edge.to));
            assert!(from < to || order.latch(edge.to).is_some_and(|latch| from < latch), "{edge:?} in {body}");
        }
    }
}

/// Each keeps every pointer valid. `I` is an index below 3, and `N` a number below 8.
const STATEMENTS: [&str; 30] = [
    "n = &nodes[I];",
    "n = m;",
    "m = heap;",
    "m = same(n);",
    "n->next = m; m = n->next;",
    "n->cursor = p; q = n->cursor;",
    "p = &n->words[I];",
    "p = &words[I];",
    "q = p;",
    "*p = *q + 1;",
    "n->half = m->tag;",
    "m->words[I] = n->half;",
    "c = (char *)p;",
    "c = &n->tag;",
    "c[I] = *c + 1;",
    "*(short *)((char *)q + I) = 1;",
    "*(long *)n->words = *p;",
    "*n = *m;",
    "n->cursor = q; *m = *n; p = m->cursor; *p = 1;",
    "memmove(n->words, words, N);",
    "memmove(words + 1, words, 4 * I);",
    "memset(m->words, 1, N);",
    "memset(p, 0, I);",
    "table[I] = p; q = table[I]; *q = 2;",
    "table[0] = p; memcpy(&m->cursor, table, 8); q = m->cursor; *q = 3;",
    "p = (int *)((long)q ^ 0 * I); *p = 4;",
    "both.pointer = q; number = both.number; p = (int *)number; *p = 5;",
    "table[1] = q; for (int k = 0; k < 8; k++) ((char *)&n->cursor)[k] = ((char *)table)[8 + k]; p = n->cursor; *p = 6;",
    "for (c = (char *)words; c < (char *)words + 8; c += 2) *c = 0;",
    "{ int local[3] = {0}, *r = i ? local + I : p; *r = 7; }",
];

fn generated_source(rng: &mut Rng) -> String {
    let count = rng.u8(2..9);
    let statement = |_| {
        let text = rng.choice(STATEMENTS).unwrap().replace('I', rng.choice(["0", "1", "2", "(i % 3)"]).unwrap());
        let text = text.replace('N', rng.choice(["2", "4", "7", "(i % 8)"]).unwrap());
        if rng.u8(..4) == 0 { format!("if (i & {}) {{ {text} }}\n", rng.u8(1..8)) } else { text + "\n" }
    };
    format!(
        "struct node {{ char tag; short half; int words[3]; struct node *next; int *cursor; }} nodes[3], one, two;
        int words[4], first, second, *table[3];
        struct node *same(struct node *x) {{ return x; }}
        int main(void) {{
            unsigned i = __VERIFIER_nondet_int();
            struct node *n = &one, *m = &two, *heap = calloc(1, sizeof *heap);
            int *p = &first, *q = &second; char spare[4] = {{0}}, *c = spare;
            union {{ int *pointer; long number; }} both; long number;
            for (int round = 0; round < 2; round++, i++) {{\n{}}}
        }}",
        (0..count).map(statement).collect::<String>()
    )
}

/// Holds each access and each assigned pointer of a run against the facts.
struct Audit<'a> {
    program: &'a Program,
    regions: &'a Regions,
    source: &'a str,
    /// Those of the edge under way.
    accesses: Vec<(ObjectId, Range<u64>)>,
    checked: usize,
}

impl Audit<'_> {
    fn check_class(&self, pointer: &Expr, object: ObjectId) {
        let class = self.regions.class_of_site(object.site);
        assert_eq!(self.regions.class_of(pointer), Some(class), "{pointer:?} in\n{}", self.source);
    }

    fn check_scalar(&self, address: &Expr, ty: Ty, (object, bytes): &(ObjectId, Range<u64>)) {
        self.check_class(address, *object);
        let region = &self.regions.all[self.regions.accessed_by(address, bytes.end - bytes.start).expect(self.source)];
        let places = bytes.clone().map(|offset| region.place_in_cell(offset.into())).collect_vec();
        let cells = ty.bytes(self.program.machine).div_ceil(region.cell_size());
        let whole_cells = (0..cells).flat_map(|_| (0..region.cell_size()).map(Some)).collect_vec();
        assert_eq!(places, whole_cells, "{address:?} in\n{}", self.source);
        let excluded = if ty == Ty::Pointer { Content::Numbers } else { Content::Pointers };
        assert_ne!(region.content, excluded, "{address:?} in\n{}", self.source);
    }

    /// For each region of the class, the place of each byte of the block, which must cut no cell.
    fn check_block(&self, address: &Expr, (object, bytes): &(ObjectId, Range<u64>)) -> Vec<Option<u64>> {
        self.check_class(address, *object);
        let mut places = Vec::new();
        for &id in self.regions.in_class(self.regions.class_of_site(object.site)) {
            let place = |offset: u64| self.regions.all[id].place_in_cell(offset.into());
            let ends = [bytes.start, bytes.end].map(|offset| place(offset).unwrap_or(0));
            assert_eq!(ends, [0, 0], "{address:?} in\n{}", self.source);
            places.extend(bytes.clone().map(place));
        }
        places
    }
}

impl Observer for Audit<'_> {
    fn access(&mut self, _: Access, object: ObjectId, bytes: Range<u64>) {
        self.accesses.push((object, bytes));
    }

    fn edge(&mut self, edge: EdgeId, written: Option<Value>, _: &State) {
        let (op, accesses) = (&self.program.edges[edge].op, std::mem::take(&mut self.accesses));
        let mut rest = accesses.iter();
        for expression in op.expressions() {
            expression.walk(&mut |part| {
                if let ExprKind::Load(address) = &part.kind {
                    self.check_scalar(address, part.ty, rest.next().unwrap());
                }
            });
        }
        match (op, rest.as_slice()) {
            (Op::Store { address, value }, [access]) => self.check_scalar(address, value.ty, access),
            (Op::Fill { destination, .. }, [access]) => drop(self.check_block(destination, access)),
            (Op::Copy { destination, source, .. }, [from, to]) => {
                assert_eq!(self.check_block(source, from), self.check_block(destination, to), "{}", self.source);
            }
            (_, unexplained) => assert_eq!(unexplained, [], "{op:?}"),
        }
        if let (Op::Assign { target, .. }, Some(pointer)) = (op, written.and_then(Value::as_pointer))
            && let Some(object) = pointer.object
        {
            let variable = Expr { ty: Ty::Pointer, kind: ExprKind::Var(*target) };
            self.check_class(&variable, object);
            let claimed = (1..=32).filter(|&of| self.regions.is_offset_multiple(&variable, of));
            assert!(claimed.into_iter().all(|of| pointer.offset % of == 0), "{op:?} in\n{}", self.source);
            assert!(pointer.offset == 0 || !self.regions.is_at_start(&variable), "{op:?} in\n{}", self.source);
        }
        self.checked += accesses.len();
    }
}

/// Answers for each value with one number, and for all else with 0.
struct Always(u128);

impl Oracle for Always {
    fn answer(&mut self, request: Request) -> Option<u128> {
        Some(if let Request::Value { .. } = request { self.0 } else { 0 })
    }
}

#[test]
fn every_access_of_a_run_lies_in_its_class_and_region() {
    let (mut checked, mut finished, mut wide) = (0, 0, 0);
    for seed in 0..200 {
        let source = generated_source(&mut Rng::with_seed(seed));
        let Subject { program, facts: Facts { regions, .. } } = &Subject::new(&source);
        let mut audit = Audit { program, regions, source: &source, accesses: Vec::new(), checked: 0 };
        for input in 0..8 {
            audit.accesses.clear();
            let outcome = Interpreter::new(program).run(&mut Always(input), &mut audit, 1 << 16, &Cancel::default());
            finished += usize::from(outcome.ending.is_safe());
        }
        checked += audit.checked;
        wide += regions.all.iter().filter(|region| region.cell_size() > 1).count();
    }
    // A region of bytes for each class would pass the checks, and so would runs that end early.
    assert!(checked > 20_000 && finished > 1_400 && wide > 200, "{checked}, {finished}, {wide}");
}
