//! Where the passes put their checks, and which of them the runs of small programs fail.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::leaks::loops;
use super::{SignedOverflow, instrument, reachable_violations};
use crate::kernel::exec::{Ending, Interpreter, Observer, Oracle, Request};
use crate::kernel::facts::tests::lowered;
use crate::kernel::program::{EdgeId, Program};
use crate::task::{Cancel, Property};

fn instrumented(source: &str, property: &str) -> Program {
    let property = Property::named(property).unwrap();
    let mut program = lowered(source, &property);
    instrument(&mut program, &property, SignedOverflow::Wrap);
    program
}

/// `LINE:LABEL` for each check in the source.
fn checks(source: &str, property: &str) -> String {
    let program = instrumented(source, property);
    let placed = reachable_violations(&program)
        .into_iter()
        .filter_map(|(edge, label)| Some((program.edges[edge].origin.as_ref()?.span.start.line, label.to_string())));
    placed.sorted().dedup().map(|(line, label)| format!("{line}:{label}")).join(" ")
}

/// Answers for values from a list that it extends with zeros, and for all else with 0.
#[derive(Default)]
struct Choices {
    bits: Vec<bool>,
    used: usize,
}

impl Oracle for Choices {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let Request::Value { .. } = request else { return Some(0) };
        self.used += 1;
        self.bits.resize(self.bits.len().max(self.used), false);
        Some(self.bits[self.used - 1].into())
    }
}

struct FalseAlarms(bool);

impl Observer for FalseAlarms {
    fn false_alarm(&mut self, _: EdgeId) {
        self.0 = true;
    }
}

/// The endings of all the runs whose inputs are 0 or 1. A run is `suspect` if it came to a leak check and lost nothing.
fn endings(source: &str, property: &str) -> String {
    let program = instrumented(source, property);
    let (mut choices, mut found) = (Choices::default(), BTreeSet::new());
    loop {
        let mut alarms = FalseAlarms(false);
        found.insert(
            match Interpreter::new(&program).run(&mut choices, &mut alarms, 5_000, &Cancel::default()).ending {
                Ending::Violation { label, .. } => label.to_string(),
                _ if alarms.0 => "suspect".into(),
                ending if ending.is_safe() => "safe".into(),
                Ending::OutOfSteps => "endless".into(),
                ending => format!("{ending:?}"),
            },
        );
        let Some(last_zero) = choices.bits.iter().rposition(|&bit| !bit) else { return found.iter().join(" ") };
        choices.bits.truncate(last_zero);
        choices.bits.push(true);
        choices.used = 0;
    }
}

/// Each case is a body of `main` with its endings. `n` is an input.
#[track_caller]
fn assert_endings(definitions: &str, property: &str, cases: &[(&str, &str)]) {
    let source =
        |body| format!("{definitions}\nint main(void) {{ int n = __VERIFIER_nondet_int(); {body}\nreturn 0; }}");
    let found = cases.iter().map(|&(body, wanted)| (body, wanted, endings(&source(body), property)));
    let wrong = found.filter(|(_, wanted, found)| wanted != found).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const OPERATIONS: &str = "int cells[4]; int main(int n) { unsigned u = n;
    n = n + 1;
    u = u * u + 1;
    u = 8 / u;
    u = u / 8 + (u >> 3);
    u = 1u << u;
    cells[3] = 0;
    cells[u] = 0;
    n = (float)u;
    if (n) reach_error();
    return 0; }";

#[test]
fn an_operation_is_checked_unless_it_cannot_fail() {
    assert_eq!(
        checks(OPERATIONS, "default"),
        "2:no-overflow 4:division-by-zero 6:valid-shift 8:valid-deref 9:valid-conversion 10:unreach-call"
    );
}

#[test]
fn only_the_labels_of_the_property_are_checked() {
    assert_eq!(checks(OPERATIONS, "assertions"), "10:unreach-call");
    assert_eq!(checks(OPERATIONS, "division-by-zero,valid-shift"), "4:division-by-zero 6:valid-shift");
}

#[test]
fn alignment_and_booleans_are_checked_where_the_facts_leave_a_doubt() {
    let source = "long words[4]; _Bool flags[2], bytes[2]; int main(int n) { long *p = words + n; _Bool b;
        *p = 0;
        *(int *)((char *)p + 4) = 0;
        *(int *)((char *)p + 2) = 0;
        flags[0] = n; b = flags[n];
        *(char *)bytes = n; b = bytes[n];
        return 0; }";
    assert_eq!(checks(source, "alignment,valid-conversion"), "4:alignment 6:valid-conversion");
}

#[test]
fn a_waiver_removes_one_label_from_one_line() {
    let source = "int main(int n) {
        n = 8 / n + n; // mc: skip division-by-zero
        n = 8u / n;
        // mc: skip no-overflow
        n = n + 1;
        n = n + 1;
        return 0; }";
    assert_eq!(checks(source, "default"), "2:no-overflow 3:division-by-zero 6:no-overflow");
    let assumptions = instrumented(source, "default").assumptions;
    assert_eq!(assumptions.iter().filter(|sentence| sentence.contains("is waived at")).count(), 2);
}

#[test]
fn a_waiver_covers_the_library_call_on_its_line_and_no_other() {
    let call = "char a[2], *p = a; a[1] = 0; strlen(p); // mc: skip initialised\n";
    assert_endings(
        "unsigned long strlen(const char *);",
        "default",
        &[(call, "safe"), (&format!("{call} strlen(p);"), "initialised")],
    );
}

#[test]
fn an_uninitialised_bit_may_be_moved_and_masked_but_not_used() {
    assert_endings(
        "int same(int x) { return x; }",
        "default",
        &[
            ("int x; if (n) x = 1; if (x) n = 0;", "initialised safe"),
            ("int x, y = same(x);", "safe"),
            ("int x; if (same(x)) n = 0;", "initialised"),
            ("unsigned x; x = x << 4 | 1; if (x & 15) n = 0;", "safe"),
            ("unsigned x; x = x << 4 | 1; if (x & 16) n = 0;", "initialised"),
            ("int a[2], b[2]; a[0] = 1; memcpy(b, a, 8); if (b[n]) n = 0;", "initialised safe"),
        ],
    );
}

#[test]
fn the_bounds_of_a_member_go_with_its_pointer() {
    assert_endings(
        "struct { char a[2], b[2], c[4]; } s; char *same(char *p) { return p; } char *kept[3], *copy[3];",
        "default",
        &[
            ("same(s.a)[1 + n] = 0;", "safe valid-deref"),
            ("same((char *)&s)[2 + n] = 0;", "safe"),
            ("kept[0] = s.a; kept[0][1] = 0;", "safe"),
            ("kept[0] = s.a; kept[0][2] = 0;", "valid-deref"),
            ("kept[0] = s.a; kept[1] = (char *)&s; kept[1][2] = 0;", "safe"),
            ("kept[0] = s.a; kept[0] = (char *)&s; kept[0][2] = 0;", "safe"),
            ("kept[0] = s.a; copy[0] = (char *)&s; memcpy(kept, copy, 8); kept[0][2] = 0;", "safe"),
            ("kept[0] = s.a; kept[1] = s.b; kept[2] = s.c; kept[2][3] = kept[1][1];", "safe"),
            // Only the runs that watch the second pointer, and then its copy, see these faults.
            ("for (int i = 0; i < 3; i++) kept[i] = i == 1 ? s.a : s.c; kept[1][2] = 0;", "safe valid-deref"),
            ("kept[1] = s.b; memcpy(copy + 1, kept, 16); copy[2][-1] = 0;", "safe valid-deref"),
        ],
    );
}

#[test]
fn each_order_of_conflicting_calls_is_a_run() {
    let definitions =
        "int trail; int step(int k) { trail = 10 * trail + k; return 0; } void all(int a, int b, int c) {}";
    for order in [123, 132, 213, 231, 312, 321] {
        let body = format!("all(step(1), step(2), step(3)); if (trail == {order}) reach_error();");
        assert_endings(definitions, "default", &[(&body, "safe unreach-call")]);
    }
    assert_endings(
        definitions,
        "default",
        &[
            ("n = (step(1), step(2)) + step(3); if (trail == 132) reach_error();", "safe unreach-call"),
            ("n = (step(1), step(2)) + step(3); if (trail == 213 || trail == 321) reach_error();", "safe"),
            ("n = trail++ + step(2); if (trail != 12 && trail != 3) reach_error();", "safe"),
        ],
    );
    assert_endings(
        definitions,
        "unreach-call",
        &[("all(step(1), step(2), 0); if (trail != 21) reach_error();", "safe")],
    );
}

#[test]
fn independent_operands_are_not_interleaved() {
    let source = "int a, b; int f(void) { return a = 1; } int g(void) { return b = 2; } int main(void) { return f() + g() + a * 0; }";
    let choices = |source: &str| {
        let (program, mut choices) = (instrumented(source, "default"), Choices::default());
        Interpreter::new(&program).run(&mut choices, &mut (), 5_000, &Cancel::default());
        choices.used
    };
    assert_eq!(choices(&source.replace(" + a * 0", "")), 0);
    assert_ne!(choices(source), 0);
}

#[test]
fn unsequenced_accesses_fail_only_on_one_object() {
    assert_endings(
        "int a[2];",
        "default",
        &[
            ("n = a[0]++ + a[n];", "safe undefined-behaviour"),
            ("n = a[0]++ + a[1]++;", "safe"),
            ("n = a[0]++ && a[0]++;", "safe"),
            // One order of the operands is enough to report it.
            ("a[1] = n++ + n;", "safe undefined-behaviour"),
        ],
    );
}

#[test]
fn a_lost_block_is_found_however_the_run_goes_on() {
    assert_endings(
        "void *kept; void drop(void) { void *local = malloc(1); } void again(void) { again(); }",
        "valid-memtrack",
        &[
            ("malloc(1);", "valid-memtrack"),
            ("drop();", "valid-memtrack"),
            ("kept = malloc(1); if (n) kept = 0;", "safe valid-memtrack"),
            ("for (int i = 0; i < 2; i++) kept = malloc(1); free(kept);", "valid-memtrack"),
            ("void **p = malloc(8); *p = malloc(1); free(p);", "valid-memtrack"),
            ("{ void *p = malloc(1); } exit(0);", "valid-memtrack"),
            ("drop(); abort();", "valid-memtrack"),
            ("drop(); __VERIFIER_assume(n);", "valid-memtrack"),
            ("drop(); for (;;);", "valid-memtrack"),
        ],
    );
}

#[test]
fn a_block_in_its_first_variable_is_never_suspect() {
    assert_endings(
        "void *kept; void *make(void) { return malloc(1); }",
        "valid-memtrack",
        &[
            ("kept = make();", "safe"),
            ("void *p = malloc(1); exit(0);", "safe"),
            ("void *p = malloc(1), *q = p; p = 0; free(q);", "safe"),
            ("kept = malloc(1); for (;;);", "endless"),
            ("void *p = malloc(1); kept = p;", "suspect"),
        ],
    );
}

#[test]
fn a_ghost_pointer_hides_no_leak() {
    let body = "struct s { char *p, a[2], b; } *s = malloc(sizeof *s); s->p = s->a; s = 0;";
    assert_endings("", "valid-deref,valid-memtrack", &[(body, "valid-memtrack")]);
}

#[test]
fn cleanup_needs_every_block_to_be_freed() {
    assert_endings(
        "void *kept;",
        "valid-memcleanup",
        &[
            ("kept = malloc(0); if (n) free(kept);", "safe valid-memcleanup"),
            ("malloc(1); free(kept);", "valid-memcleanup"),
        ],
    );
}

#[test]
fn a_loop_may_trap_a_run_unless_a_counter_or_an_input_ends_it() {
    for (body, heads) in [
        ("for (int i = 0; i < n; i++);", 0),
        ("for (int i = n; i != 0; i -= 3) for (int j = 0; j < i; j++);", 0),
        ("while (__VERIFIER_nondet_int()) n = 0;", 0),
        ("for (int i = 0; i != n; i += 2);", 1),
        ("for (int i = 0; i <= n; i++);", 1),
        ("for (unsigned i = 9; i >= 0; i--);", 1),
        ("for (int i = 0; i < n; i++) n++;", 1),
        ("for (int i = 0; i < n;) if (global) i++;", 1),
        ("for (int i = 0; i < global; i++) raise_bound();", 1),
        ("while (__VERIFIER_nondet_int()) while (n);", 1),
        ("again();", 1),
    ] {
        let source = format!(
            "int global; void raise_bound(void) {{ global++; }} void again(void) {{ again(); }} int main(int n) {{ {body} }}"
        );
        let program = lowered(&source, &Property::named("valid-memtrack").unwrap());
        assert_eq!(loops::trapping_heads(&program).len(), heads, "{body}");
    }
}
