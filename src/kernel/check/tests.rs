//! Each checker accepts right evidence, and rejects the same evidence with one thing changed.

use super::{Case, Certificate, CheckedProof, Counterexample, ExplicitState, Segment};
use crate::coverage::Recorder;
use crate::kernel::encode::tests::{program, program_for, with_encoding};
use crate::kernel::encode::{Encoding, Point, PortablePoint, Runs, View, object, old};
use crate::kernel::logic::{Meter, PortableTerm, Symbol, Term, subterms};
use crate::kernel::passes::termination::{Component, Measure, Quantity, Rank};
use crate::kernel::passes::threads::{Comparison, Operand, Reduction, Rely, shared_cells};
use crate::kernel::program::{FunctionId, Program};
use crate::kernel::system::{Procedures, System};
use crate::search::portfolio;
use crate::task::{Cancel, Stop};

const COUNTING: &str = "int main(void) {
    unsigned x = 0, y = 0;
    while (x < 3) { x++; y += 2; }
    if (y != 6) reach_error();
}";

/// Both solvers must agree.
fn accepts(program: &Program, certificate: Certificate) -> bool {
    let cancel = Cancel::default();
    let own = CheckedProof::new(program, certificate.clone(), &Meter::new(&cancel)).map_err(Stop::from);
    assert!(matches!(own, Ok(_) | Err(Stop::Internal(_) | Stop::Incomplete(_))));
    assert_eq!(own.is_ok(), CheckedProof::by_z3(program, certificate, &Meter::new(&cancel)).is_ok());
    own.is_ok()
}

fn variable(encoding: &Encoding, name: &str) -> Term {
    let is_named = |&slot: &u32| {
        encoding.layout.variable(slot).is_some_and(|(variable, ..)| encoding.program.variables[variable].name == name)
    };
    Term::symbol(Symbol::State((0..1000).find(is_named).unwrap()), 32)
}

fn function(program: &Program, name: &str) -> FunctionId {
    program.functions.position(|function| function.name == name).unwrap()
}

fn annotation(invariants: &[(PortablePoint, Term)]) -> Vec<(PortablePoint, PortableTerm)> {
    invariants.iter().map(|(point, invariant)| (point.clone(), PortableTerm::of(*invariant))).collect()
}

/// The test gets [`COUNTING`], its entry and its loop, and `x` and `y`.
fn with_loop(test: impl FnOnce(&Program, [PortablePoint; 2], Term, Term)) {
    with_encoding(&program(COUNTING), Runs::All, |encoding| {
        let system: &dyn System = &Procedures::new(encoding, View::default()).unwrap();
        let points = [0, 3].map(|node| encoding.portable(system.node(node.into()).point));
        test(encoding.program, points, variable(encoding, "x"), variable(encoding, "y"));
    });
}

fn needed_conjuncts(x: Term, y: Term) -> [Term; 2] {
    [x.at_most(x.with_value(3), false), y.equals(x + x)]
}

/// Whether the invariants at the entries and exits of the named functions prove the program, with those summarised.
fn accepts_summaries(program: &Program, contracts: &[(&str, Term, Term)]) -> bool {
    let (mut view, mut invariants) = (View::default(), Vec::new());
    for &(name, at_entry, at_exit) in contracts {
        let id = function(program, name).raw();
        view.summarised.insert(id);
        invariants.extend([(PortablePoint::Entry(id), at_entry), (PortablePoint::Exit(id), at_exit)]);
    }
    accepts(program, Certificate::Invariants { view, invariants: annotation(&invariants) })
}

#[test]
fn a_counterexample_with_one_input_changed_is_rejected() {
    let program =
        program("int main(void) { if (__VERIFIER_nondet_int() == 4 && __VERIFIER_nondet_int() == 9) reach_error(); }");
    let fails = |inputs: &[u128]| Counterexample { inputs: inputs.into() }.check(&program, &Cancel::default()).is_ok();
    assert_eq!([fails(&[4, 9]), fails(&[5, 9]), fails(&[4, 8]), fails(&[4])], [true, false, false, false]);
}

#[test]
fn invariants_with_one_needed_conjunct_dropped_are_rejected() {
    with_loop(|program, [_, head], x, y| {
        let proves = |invariant| {
            let invariants = annotation(&[(head.clone(), invariant)]);
            accepts(program, Certificate::Invariants { view: View::default(), invariants })
        };
        let [bound, relation] = needed_conjuncts(x, y);
        assert_eq!([bound & relation, bound, relation, Term::boolean(false)].map(proves), [true, false, false, false]);
    });
}

#[test]
fn nothing_is_assumed_at_the_start_nor_of_inputs_nor_of_addresses() {
    with_loop(|program, [entry, head], x, _| {
        let proves = |point: &PortablePoint, invariant| {
            let invariants = annotation(&[(point.clone(), invariant)]);
            accepts(program, Certificate::Invariants { view: View::default(), invariants })
        };
        assert!(!proves(&entry, Term::boolean(false)));
        assert!(!proves(&head, x.equals(Term::symbol(Symbol::Input { index: 1, step: 0 }, 32))));
        // This holds once the addresses are spelt out, and it contradicts the axiom that they differ.
        let [first, second] = [1 << 40, 2 << 40].map(|object| Term::constant(object, 64));
        let distance = second.base(64) - first.base(64);
        assert!(!proves(&head, Term::address(first, distance).equals(Term::address(second, Term::zero(64)))));
    });
}

#[test]
fn induction_needs_its_invariants_and_they_must_hold() {
    with_loop(|program, [_, head], x, y| {
        let proves = |(invariant, steps)| {
            let invariants = annotation(&[(head.clone(), invariant)]);
            accepts(program, Certificate::KInduction { view: View::default(), invariants, steps })
        };
        let ([bound, relation], untrue) = (needed_conjuncts(x, y), y.equals(y.with_value(6)));
        assert_eq!([(relation, 2), (bound, 2), (untrue, 2), (relation, 0)].map(proves), [true, false, false, false]);
    });
}

#[test]
fn explicit_states_with_one_left_out_are_rejected() {
    with_loop(|program, points, x, y| {
        let proves = |left_out| {
            let counts: Vec<u128> = (0..=3).filter(|&count| count != left_out).collect();
            let state = |point, values| ExplicitState { point, values, successors: (1..=counts.len()).collect() };
            let at_head = counts.iter().map(|&count| state(1, vec![(0, count), (1, 2 * count)]));
            let states = [state(0, Vec::new())].into_iter().chain(at_head).collect();
            let places = [x, y].map(PortableTerm::of).into();
            accepts(program, Certificate::States { view: View::default(), points: points.to_vec(), places, states })
        };
        assert_eq!([0, 1, 2, 3, 4].map(proves), [false, false, false, false, true]);
    });
}

#[test]
fn a_bound_that_a_run_passes_is_rejected() {
    let proves = |bound| accepts(&program(COUNTING), Certificate::Bound { bound, pruned: Vec::new() });
    assert_eq!([2, 3].map(proves), [false, true]);
}

#[test]
fn an_iteration_that_a_run_takes_cannot_be_pruned() {
    let program = program(
        "int main(void) { unsigned n = __VERIFIER_nondet_int() & 1, i = 0; while (i < n * n) i++; if (i > 1) reach_error(); }",
    );
    let proves = |first| accepts(&program, Certificate::Bound { bound: 800, pruned: vec![first] });
    assert_eq!([0, 1].map(proves), [false, true]);
}

#[test]
fn paths_are_rejected_if_one_fails_or_is_left_out() {
    let proves = |(most, forks): (u8, &str)| {
        let source = format!(
            "int main(void) {{
              int taken = 0;
              for (int i = 0; i < 2; i++) if (__VERIFIER_nondet_int()) taken++;
              if (taken > {most}) reach_error();
            }}"
        );
        accepts(&program(&source), Certificate::Paths { forks: forks.into() })
    };
    assert_eq!(
        [(2, "333"), (2, "33"), (1, "333"), (1, "23"), (1, "13")].map(proves),
        [true, false, false, false, false]
    );
}

#[test]
fn one_run_proves_only_a_safe_program_without_inputs() {
    for (condition, is_proved) in [("0", true), ("1", false), ("__VERIFIER_nondet_int()", false)] {
        let program = program(&format!("int main(void) {{ if ({condition}) reach_error(); }}"));
        assert_eq!(accepts(&program, Certificate::Runs { bits: 0 }), is_proved);
    }
}

#[test]
fn a_wrong_summary_or_frame_is_rejected() {
    for (increment, is_safe) in [("kept++; kept--;", true), ("kept++;", false)] {
        let source = format!(
            "unsigned sum, kept, untouched;
            void add(unsigned n) {{ sum += n; {increment} }}
            int main(void) {{ add(2); add(3); if (sum != 5 || kept || untouched) reach_error(); }}"
        );
        with_encoding(&program(&source), Runs::All, |encoding| {
            let [sum, kept, n] = ["sum", "kept", "n"].map(|name| variable(encoding, name));
            let (adds, frame) = (sum.equals(old(sum) + old(n)), kept.equals(old(kept)));
            let (always, never) = (Term::boolean(true), Term::boolean(false));
            let proves = |(at_entry, at_exit)| accepts_summaries(encoding.program, &[("add", at_entry, at_exit)]);
            assert_eq!(proves((always, adds & frame)), is_safe);
            let wrong =
                [(always, adds), (always, frame), (always, never), (always, sum.equals(sum.with_value(5)) & frame)];
            assert_eq!(wrong.map(proves), [false; 4]);
            // No call establishes the entry of a function that cannot fail, so nothing may be assumed there.
            assert!(!proves((never, never)));
        });
    }
}

#[test]
fn a_callee_that_may_fail_needs_its_precondition_at_each_call() {
    for (argument, is_safe) in [(4, true), (9, false)] {
        let source = format!(
            "void use(unsigned n) {{ if (n > 8) reach_error(); }} int main(void) {{ use(1); use({argument}); }}"
        );
        with_encoding(&program(&source), Runs::All, |encoding| {
            let n = variable(encoding, "n");
            let proves = |most| {
                accepts_summaries(
                    encoding.program,
                    &[("use", n.at_most(n.with_value(most), false), Term::boolean(true))],
                )
            };
            assert_eq!([3, 8, 9].map(proves), [false, is_safe, false]);
        });
    }
}

#[test]
fn a_recursive_call_may_assume_its_summary() {
    let source = "unsigned depth; void dive(unsigned n) { if (n) { depth++; dive(n - 1); } }
        int main(void) { unsigned all = __VERIFIER_nondet_int(); dive(all); if (depth != all) reach_error(); }";
    with_encoding(&program(source), Runs::All, |encoding| {
        let [depth, n] = ["depth", "n"].map(|name| variable(encoding, name));
        let proves = |summary| accepts_summaries(encoding.program, &[("dive", Term::boolean(true), summary)]);
        let summaries = [depth.equals(old(depth) + old(n)), depth.equals(old(n)), Term::boolean(false)];
        assert_eq!(summaries.map(proves), [true, false, false]);
    });
}

#[test]
fn each_way_to_change_memory_is_in_the_footprint() {
    let declarations =
        "void *malloc(unsigned long); void free(void *); int cells[4], *block; struct s { int a[9]; } s, t;";
    let bodies = [
        ("", "cells[0] + cells[1] + cells[2] + cells[3] + s.a[cells[0]] || block", true),
        ("cells[__VERIFIER_nondet_int() & 3] = 1;", "cells[2]", false),
        ("block = malloc(4);", "block", false),
        ("t.a[3] = 1; s = t;", "s.a[3]", false),
        ("__builtin_memset(cells, 1, 8);", "cells[1]", false),
    ];
    for (body, is_changed, is_proved) in bodies {
        let source = format!(
            "{declarations} void f(void) {{ {body} }} int main(void) {{ f(); if ({is_changed}) reach_error(); }}"
        );
        let (program, always) = (program(&source), Term::boolean(true));
        assert_eq!(accepts_summaries(&program, &[("f", always, always)]), is_proved, "{body}");
    }
}

#[test]
fn a_procedure_is_encoded_when_it_is_first_asked_for() {
    let program =
        program("int g; void f(void) { while (g < 9) g++; } int main(void) { f(); if (g < 0) reach_error(); }");
    with_encoding(&program, Runs::All, |encoding| {
        let f = function(&program, "f");
        let system = Procedures::new(encoding, View { summarised: [f.raw()].into(), ..View::default() }).unwrap();
        let entry = system.node_at(Point::Entry(f));
        let before = system.node_count();
        assert_eq!((system.node(entry).blocks().len(), system.outgoing(entry).unwrap().len()), (0, 1));
        assert_eq!(system.node_count(), before + 1);
    });
}

#[test]
fn a_known_number_may_still_be_the_address_of_an_object() {
    let source = "int a; int main(void) {
        unsigned x = __VERIFIER_nondet_int();
        if (x != 0x404010 || x != (unsigned long)&a) return 0;
        while (__VERIFIER_nondet_int()) {}
        if ((int *)(unsigned long)x == &a) reach_error();
    }";
    with_encoding(&program(source), Runs::All, |encoding| {
        let system: &dyn System = &Procedures::new(encoding, View::default()).unwrap();
        let points = [0, 3].map(|node| encoding.portable(system.node(node.into()).point)).into();
        let state = |point, values| ExplicitState { point, values, successors: vec![1] };
        let (places, states) =
            (vec![PortableTerm::of(variable(encoding, "x"))], vec![state(0, vec![]), state(1, vec![(0, 0x404010)])]);
        assert!(!accepts(encoding.program, Certificate::States { view: View::default(), points, places, states }));
    });
}

#[test]
fn no_conversion_is_left_when_spelling_out_makes_a_choice_of_addresses() {
    let [x, y] = [0, 1].map(|slot| Term::symbol(Symbol::State(slot), 64));
    let object = Term::constant(1 << 40, 64);
    let mask = !(Term::address(object, y) ^ (object.base(64) + y));
    let plain = (x.is_zero().ite(y, x) & mask).object_at().without_conversions(|_| false);
    assert!(subterms([plain], |_| true).iter().all(|part| part.definition().is_none()), "{plain:?}");
}

fn accepts_cases(program: &Program, cases: &[Case<Term>]) -> bool {
    let cases = cases.iter().map(|case| case.map(|&term| PortableTerm::of(term))).collect();
    accepts(program, Certificate::Cases { view: View::default(), cases })
}

fn case(point: &PortablePoint, equations: &[(Term, Term)], conditions: &[Term]) -> Case<Term> {
    Case { point: point.clone(), equations: equations.into(), segments: Vec::new(), conditions: conditions.into() }
}

#[test]
fn cases_with_one_left_out_or_too_weak_are_rejected() {
    with_loop(|program, [_, head], x, y| {
        let each: Vec<_> =
            (0..4).map(|turn| case(&head, &[(x, x.with_value(turn)), (y, y.with_value(2 * turn))], &[])).collect();
        assert!(accepts_cases(program, &each));
        assert!((0..4).all(|left_out| !accepts_cases(program, &[&each[..left_out], &each[left_out + 1..]].concat())));
        let bound = x.at_most(x.with_value(3), false);
        assert!(accepts_cases(program, &[case(&head, &[(y, x + x)], &[bound])]));
        assert!(!accepts_cases(program, &[case(&head, &[(y, x + x)], &[])]));
        assert!(!accepts_cases(program, &[case(&head, &[], &[bound])]));
    });
}

#[test]
fn a_case_with_a_foreign_term_is_rejected() {
    with_loop(|program, [_, head], x, y| {
        let right = case(&head, &[(y, x + x)], &[x.at_most(x.with_value(3), false)]);
        let with = |place: Term, value: Term| Case {
            equations: [&right.equations[..], &[(place, value)]].concat(),
            ..right.clone()
        };
        let (narrow, input) =
            (Term::symbol(x.as_symbol().unwrap(), 8), Term::symbol(Symbol::Input { index: 1, step: 0 }, 32));
        let address = Term::address(Term::constant(1 << 40, 64), x.zero_extend(64)).extract(0, 32);
        let converting = Case { conditions: vec![right.conditions[0], x.at_most(x | address, false)], ..right.clone() };
        assert!(accepts_cases(program, &[with(x, x)]));
        for foreign in [with(narrow, narrow), with(x + x, y), with(x, x + (input & x)), converting] {
            assert!(!accepts_cases(program, &[foreign]));
        }
        assert!(!accepts_cases(program, &[case(&PortablePoint::Sink, &[], &[]), case(&head, &[], &[])]));
    });
}

#[test]
fn a_segment_that_is_too_long_or_too_short_is_rejected() {
    let source = "int cells[8];
        int main(void) {
            for (unsigned x = 0; x < 8; x++) cells[x] = 7;
            if (cells[__VERIFIER_nondet_uint() % 8] != 7) reach_error();
        }";
    with_encoding(&program(source), Runs::All, |encoding| {
        let (program, x) = (encoding.program, variable(encoding, "x"));
        let system: &dyn System = &Procedures::new(encoding, View::default()).unwrap();
        let site = program.sites.position(|site| site.name == "cells").unwrap();
        let region = encoding.facts.regions.in_class(encoding.facts.regions.class_of_site(site))[0];
        let width = program.machine.pointer_bits();
        let start = object(program, site, Term::zero(32)).concat(Term::zero(width));
        let accepts_length = |cells: Term| {
            let size = cells.zero_extend(width) * Term::constant(4, width);
            let segment =
                Segment { region: region.raw(), map: encoding.maps(region).cells, start, size, value: x.with_value(7) };
            let bounded =
                case(&encoding.portable(system.node(3.into()).point), &[], &[x.at_most(x.with_value(8), false)]);
            accepts_cases(program, &[Case { segments: vec![segment], ..bounded }])
        };
        assert_eq!([x, x + x.with_value(1), x & x.with_value(7)].map(accepts_length), [true, false, false]);
    });
}

#[test]
fn runs_are_rejected_if_one_fails_or_reads_too_much() {
    let source = |limit: u32| {
        format!(
            "int main(void) {{ unsigned char a = __VERIFIER_nondet_uchar(); if (a / 2 == 0 && __VERIFIER_nondet_uchar() / 2 > {limit} / 2) reach_error(); }}"
        )
    };
    let accepts_bits = |limit, bits| accepts(&program(&source(limit)), Certificate::Runs { bits });
    assert_eq!(
        [accepts_bits(255, 16), accepts_bits(253, 16), accepts_bits(255, 15), accepts_bits(255, 0)],
        [true, false, false, false]
    );
}

#[test]
fn runs_skip_only_the_values_that_make_no_difference() {
    let accepts_runs = |body: &str| {
        let source = format!(
            "int same(int x) {{ return x; }}
            int down(int x, int depth) {{ if (depth) down(0, depth - 1); return x == 77; }}
            int main(void) {{
                int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
                __VERIFIER_assume(a > -300);
                if (a >= 300 || b < 0 || b > 9) return 0;
                if ({body}) reach_error();
            }}"
        );
        accepts(&program(&source), Certificate::Runs { bits: 20 })
    };
    assert!(accepts_runs("a * b > 2691") && accepts_runs("same(a) == 300"));
    let failing = ["a * b > 2690", "same(a) == -299", "77 == a", "a == b + 200", "down(a, 1)", "a < b && a > 7"];
    for body in failing.into_iter().chain(["a > 0 && (signed char)a == -5", "a > 3 && (unsigned char)a < 1"]) {
        assert!(!accepts_runs(body), "{body}");
    }
}

/// A rank for the program's check at this position: a multiple of the named variable.
fn rank(program: &Program, position: usize, factor: i8, name: &str) -> Rank {
    let quantities =
        program.edges.indices().map(|edge| Quantity { edge: edge.raw(), part: 0, measure: Measure::Value });
    let is_named = |quantity: &Quantity| quantity.source(program).is_some_and(|source| program.show(source) == name);
    let terms = vec![(factor, quantities.into_iter().find(is_named).unwrap())];
    let check = program.termination_checks().nth(position).unwrap().raw();
    Rank { check, components: vec![Component { terms, constant: 0, modulus: None }] }
}

fn by_induction(ranks: Vec<Rank>) -> Certificate {
    let proof = Certificate::Invariants { view: View::default(), invariants: Vec::new() };
    Certificate::Ranked { groups: vec![(ranks, proof)], safety: None }
}

#[test]
fn ranks_must_fall_and_cover_every_loop() {
    let source = "int main(void) {
        int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
        while (x > 0) x--;
        while (y < 0) y++;
    }";
    let program = &program_for("termination", source);
    let [first, second] = [rank(program, 0, 1, "x"), rank(program, 1, -1, "y")];
    assert!(accepts(program, by_induction(vec![first.clone(), second.clone()])));
    assert!(!accepts(program, by_induction(vec![first.clone()])));
    // The one rises, and the other stays as it is.
    for wrong in [rank(program, 1, 1, "y"), rank(program, 1, 1, "x")] {
        assert!(!accepts(program, by_induction(vec![first.clone(), wrong])));
    }
    let endless = &program_for("termination", "int main(void) { for (int x = __VERIFIER_nondet_int(); x < 9;) x--; }");
    assert!(!accepts(endless, by_induction(vec![rank(endless, 0, 1, "x")])));
}

#[test]
fn a_proof_of_safety_is_no_proof_of_termination() {
    let program = program_for("termination", "int main(void) { while (__VERIFIER_nondet_int()) {} }");
    assert!(!accepts(&program, Certificate::Invariants { view: View::default(), invariants: Vec::new() }));
}

#[test]
fn a_state_that_does_not_recur_is_no_endless_run() {
    let source = "int main(void) { for (int x = 9; x > 0;) x -= __VERIFIER_nondet_int(); }";
    let program = program_for("termination", source);
    let fails = |inputs: &[u128]| Counterexample { inputs: inputs.into() }.check(&program, &Cancel::default()).is_ok();
    assert_eq!([fails(&[0; 9]), fails(&[1; 9]), fails(&[0])], [true, false, false]);
}

#[test]
fn a_proof_for_threads_must_cover_their_interleavings() {
    let source = |step: &str| {
        format!(
            "int pthread_create(unsigned long *, void *, void *(*)(void *), void *), x;
            void __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);
            void *toggle(void *unused) {{ {step} return 0; }}
            int main(void) {{ unsigned long t; pthread_create(&t, 0, toggle, 0); if (x) reach_error(); }}"
        )
    };
    let atomic = program(&source("__VERIFIER_atomic_begin(); x = 1; x = 0; __VERIFIER_atomic_end();"));
    let bound = Certificate::Bound { bound: 64, pruned: Vec::new() };
    let reduced = |reduction| Certificate::Reduced { reduction, proof: Box::new(bound.clone()) };
    for certificate in [Certificate::Schedules, reduced(Reduction::Interleaved { instances: 1 })] {
        assert!(accepts(&atomic, certificate.clone()));
        assert!(!accepts(&program(&source("x = 1; x = 0;")), certificate));
    }
    for certificate in [
        reduced(Reduction::Interleaved { instances: 0 }),
        reduced(Reduction::Isolated { relies: Vec::new() }),
        bound.clone(),
    ] {
        assert!(!accepts(&atomic, certificate));
    }
}

#[test]
fn a_rely_must_be_guaranteed_by_every_step() {
    let accepts_rely = |step: &str, rely: &dyn Fn(_) -> Rely| {
        let program = program(&format!(
            "int pthread_create(unsigned long *, void *, void *(*)(void *), void *), x;
            void *step(void *unused) {{ {step} return 0; }}
            int main(void) {{ unsigned long t; pthread_create(&t, 0, step, 0); if (x < 0) reach_error(); }}"
        ));
        let cell =
            shared_cells(&program).into_iter().find(|cell| program.sites[cell.site as usize].name == "x").unwrap();
        let proof = Box::new(Certificate::Bound { bound: 64, pruned: Vec::new() });
        accepts(&program, Certificate::Reduced { reduction: Reduction::Isolated { relies: vec![rely(cell)] }, proof })
    };
    let natural = |cell| Rely::Stable(vec![vec![Comparison::AtLeast(cell, Operand::Number(0))]]);
    assert!(accepts_rely("x = 1; x = 0;", &natural));
    assert!(!accepts_rely("x = -1; x = 0;", &natural));
    assert!(!accepts_rely("x = 1; x = 0;", &Rely::Rising));
    assert!(!accepts_rely("x = 1;", &|cell| Rely::Guarded { cell, lock: cell }));
}

#[test]
fn shapes_must_cover_every_successor() {
    let source = |mark: u8| {
        program(&format!(
            "void *malloc(unsigned long); struct node {{ struct node *next; int mark; }};
            int main(void) {{
                struct node *list = 0, *node;
                while (__VERIFIER_nondet_int()) node = malloc(sizeof *node), node->next = list, node->mark = {mark}, list = node;
                for (; list; list = list->next) if (list->mark != 1) reach_error();
            }}"
        ))
    };
    let (program, cancel) = (source(1), Cancel::default());
    let options = portfolio::Options { algorithm: portfolio::Algorithm::Shape, ..Default::default() };
    let decision = portfolio::decide(&program, &options, &Recorder::new(&program), &cancel).unwrap();
    let super::Verdict::True(proof) = decision.verdict else { panic!("it is safe") };
    let Certificate::Shapes { folding, shapes } =
        serde_json::from_str(&serde_json::to_string(proof.certificate()).unwrap()).unwrap()
    else {
        panic!("it is a proof by shapes")
    };
    assert!(accepts(&program, proof.certificate().clone()) && !accepts(&source(2), proof.certificate().clone()));
    for (index, _) in shapes.iter().enumerate().filter(|(_, shape)| shape.trees().next().is_some()) {
        let fewer = [&shapes[..index], &shapes[index + 1..]].concat();
        assert!(!accepts(&program, Certificate::Shapes { folding, shapes: fewer }), "shape {index} is needed");
    }
}
