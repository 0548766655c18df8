//! Runs of small programs: how they end, and which inputs they ask for.

use super::{Ending, Interpreter, Oracle, Outcome, Request};
use crate::kernel::facts::tests::lowered;
use crate::kernel::passes::{SignedOverflow, instrument};
use crate::kernel::program::Program;
use crate::task::{Cancel, Label, Property};

const STEPS: u64 = 10_000;

/// Gives the answers in turn, and then none.
struct Script<'a> {
    answers: &'a [u128],
    asked: Vec<Request>,
}

impl Oracle for Script<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        self.asked.push(request);
        self.answers.get(self.asked.len() - 1).copied()
    }
}

/// Only a call of `reach_error` is a violation, so undefined behaviour is left to the interpreter.
fn program(body: &str) -> Program {
    let source = format!(
        "int *dangling(void) {{ int local = 1, *p = &local; return p; }}
        int *on_stack(void) {{ int *p = __builtin_alloca(4); *p = 1; return p; }}
        int sum(int n) {{ int own = n, *p = &own; return n ? sum(n - 1) + *p + n : 0; }}
        int main(void) {{ {body} }}"
    );
    let property = Property::named("assertions").unwrap();
    let mut program = lowered(&source, &property);
    instrument(&mut program, &property, SignedOverflow::Wrap);
    program
}

fn run(body: &str, answers: &[u128]) -> (Outcome, Vec<Request>) {
    let mut script = Script { answers, asked: Vec::new() };
    let outcome = Interpreter::new(&program(body)).run(&mut script, &mut (), STEPS, &Cancel::default());
    (outcome, script.asked)
}

/// Asserts that the condition holds after the statements, and that the run has needed exactly these answers.
#[track_caller]
fn assert_holds(statements: &str, condition: &str, answers: &[u128]) {
    let (outcome, asked) = run(&format!("{statements} if ({condition}) reach_error();"), answers);
    assert!(matches!(outcome.ending, Ending::Violation { label: Label::UnreachCall, .. }), "{outcome:?}");
    assert_eq!((asked.len(), outcome.inputs_read), (answers.len(), answers.len() as u64), "{asked:?}");
}

#[track_caller]
fn assert_undefined(body: &str, text: &str) {
    let ending = run(body, &[0; 16]).0.ending;
    assert!(matches!(&ending, Ending::Undefined { what, .. } if what.contains(text)), "{body}: {ending:?}");
}

#[test]
fn an_object_cannot_be_accessed_after_its_lifetime() {
    for body in [
        "return *dangling();",
        "return *on_stack();",
        "int *p; { int inner = 1; p = &inner; } return *p;",
        "int *p = 0; for (int i = 0; i < 2; i++) { int each = i; if (p) return *p; p = &each; }",
        "int *p = malloc(4); free(p); int *q = malloc(4); *q = 1; *p = 2;",
    ] {
        assert_undefined(body, "after its lifetime");
    }
}

#[test]
fn an_object_lives_until_its_own_end() {
    assert_holds("int *p; { p = __builtin_alloca(4); *p = 7; } on_stack();", "*p == 7", &[]);
    assert_holds("int *p = malloc(4), *q = malloc(4); *p = 7; free(q); free(0);", "*p == 7", &[]);
    assert_holds("", "sum(3) == 12", &[]);
}

#[test]
fn undefined_operations_end_the_run() {
    for (body, text) in [
        ("char a[4] = {0}; return *(int *)(a + 1);", "a read of 4 bytes at offset 1 of a, which has 4"),
        ("int a[2]; int *p = a; p[-1] = 0;", "at offset -4"),
        ("int *p = 0; *p = 1;", "null or invalid pointer"),
        ("char *p = \"text\"; *p = 0;", "read-only"),
        ("char *p = malloc(2); free(p); free(p);", "a second free"),
        ("char *p = malloc(2); free(p + 1);", "other than the start"),
        ("int a; free(&a);", "other than the start"),
        ("int zero = 0; return 1 / zero;", "division by zero"),
        ("int least = -2147483647 - 1, by = -1; return least % by;", "least integer"),
        ("int count = 32; return 1u << count;", "a shift by 32"),
        ("double large = 3e9; return (int)large;", "cannot hold"),
    ] {
        assert_undefined(body, text);
    }
}

#[test]
fn a_whole_pointer_is_copied_without_an_address() {
    assert_holds("int a = 7, *from[2] = {0, &a}, *to[2]; memcpy(to, from, 16);", "*to[1] == 7 && !to[0]", &[]);
    assert_holds("int a = 7, *all[3] = {0, &a}; memmove(all + 1, all, 16);", "*all[2] == 7 && !all[1]", &[]);
}

#[test]
fn the_bytes_of_a_pointer_are_those_of_its_address() {
    let pointers = "int a[2] = {7, 8}, *p = a + 1, *q; unsigned char *from = (void *)&p, *to = (void *)&q;";
    let after = |statements: &str| format!("{pointers} {statements}");
    assert_holds(pointers, "from[0] == 0x34 && from[1] == 0x12 && (long)p == 0x7001234", &[0x700_1230]);
    assert_holds(&after("for (int i = 0; i < 8; i++) to[i] = from[i];"), "*q == 8", &[0x700_1230]);
    assert_holds(&after("memcpy(to, from, 3); memcpy(to + 3, from + 3, 5);"), "*q == 8", &[0x700_1230]);
    assert_holds(&after("from[0] = 0x30;"), "*p == 7", &[0x700_1230]);
    assert_undefined(&after("from[5] = 1; return *p;"), "invalid pointer");
}

#[test]
fn an_address_is_refused_if_the_object_cannot_lie_there() {
    let numbers = "int a, b; long x = (long)&a; long y = (long)&b;";
    assert_holds(numbers, "x == 0x8000 && y == 0x8004", &[0x8000, 0x8004]);
    assert_holds(numbers, "x == 0x8000 && y != x", &[0x8000, 0x8000]);
    assert_holds(numbers, "x % 4 == 0 && y != 0", &[0x8001, 0]);
    let reused = "void *p = malloc(4); long x = (long)p; free(p); long y = (long)malloc(4);";
    assert_holds(reused, "x == y", &[0x8000, 0x8000]);
}

#[test]
fn an_input_is_asked_for_once_and_only_if_it_is_read() {
    assert_holds("int unread, x;", "x == 5 && x + x == 10", &[5]);
    assert_holds("char a[100];", "a[70] == 5 && a[70] == 5", &[5]);
    assert_holds("short a[2]; *(char *)a = 1;", "a[0] == 0x201", &[2]);
    assert_holds("char a[4], b[4]; memcpy(b, a, 4);", "b[2] == 5 && a[2] == 5", &[5]);
    assert_holds("char *p = calloc(2, 1);", "!p[1]", &[]);
}

#[test]
fn each_execution_has_inputs_of_its_own() {
    let calls = "int all = 0; for (int i = 0; i < 2; i++) all = 10 * all + __VERIFIER_nondet_int();";
    assert_holds(calls, "all == 12", &[1, 2 | 1 << 32]);
    assert!(matches!(
        run(calls, &[1, 2]).1[..],
        [Request::Value { occurrence: 0, .. }, Request::Value { occurrence: 1, .. }]
    ));
    assert_holds(
        "int all = 0; for (int i = 0; i < 2; i++) { char a[1]; all = 10 * all + a[0]; }",
        "all == 12",
        &[1, 2],
    );
    let fills = "char a[1] = {9}; __VERIFIER_nondet_memory(a, 1); char old = a[0]; __VERIFIER_nondet_memory(a, 1);";
    assert_holds(fills, "old == 1 && a[0] == 2", &[1, 2]);
}

#[test]
fn only_a_proper_end_or_a_failed_assumption_is_safe() {
    let ending = |body| run(body, &[]).0.ending;
    assert_eq!(["return 0;", "exit(1); reach_error();"].map(ending), [Ending::Finished, Ending::Finished]);
    let assumed = ending("int no = 0; __VERIFIER_assume(no); reach_error();");
    assert!(matches!(assumed, Ending::AssumptionFailed(_)) && assumed.is_safe());
    let others = ["for (;;);", "__VERIFIER_nondet_int();", "__builtin_frame_address(0);", "reach_error();"].map(ending);
    assert!(
        matches!(others, [Ending::OutOfSteps, Ending::Abandoned, Ending::Unsupported { .. }, Ending::Violation { .. }]),
        "{others:?}"
    );
    assert!(!others.iter().any(Ending::is_safe));
}

#[test]
fn a_resumed_or_repeated_run_equals_a_fresh_one() {
    let program =
        program("static int runs, cell[1]; if (runs++ || cell[0]++ || sum(9) != 90) return 0; reach_error();");
    let (mut interpreter, cancel) = (Interpreter::new(&program), Cancel::default());
    let mut script = Script { answers: &[], asked: Vec::new() };
    let fresh = interpreter.run(&mut script, &mut (), STEPS, &cancel);
    assert!(matches!(fresh.ending, Ending::Violation { .. }));
    let half = interpreter.run(&mut script, &mut (), fresh.steps / 2, &cancel);
    assert_eq!((half.ending, half.steps), (Ending::OutOfSteps, fresh.steps / 2));
    assert_eq!(interpreter.resume(&mut script, &mut (), STEPS, &cancel), fresh);
}
