//! Each checker accepts right evidence, and rejects the same evidence with one thing changed.

use index_vec::index_vec;

use super::{Counterexample, Evidence, Proof, check};
use crate::kernel::encode::tests::{program, with_encoding};
use crate::kernel::encode::{Cuts, Encoding, Graph, NodeId, Recursion, Runs, Valuation};
use crate::kernel::logic::{Contents, Term};
use crate::task::Stop;

const COUNTING: &str = "int main(void) {
    unsigned x = 0, y = 0;
    while (x < 3) { x++; y += 2; }
    if (y != 6) reach_error();
}";

fn accepts(encoding: &Encoding, evidence: Evidence) -> bool {
    match check(encoding.program, evidence, encoding.meter.recorder, encoding.meter.cancel) {
        Ok(_) => true,
        Err(Stop::Internal(_)) => false,
        Err(other) => panic!("{other}"),
    }
}

/// The test gets the graph of [`COUNTING`], its loop's node, and `x` and `y`.
fn with_loop(runs: Runs, test: impl for<'g> FnOnce(&'g Graph<'g>, NodeId, Term, Term)) {
    with_encoding(&program(COUNTING), runs, |encoding| {
        let graph = Graph::new(encoding, Cuts::LoopHeads, Recursion::Inlined(0)).unwrap();
        let exit = &graph.blocks()[graph.nodes()[Graph::ERROR].incoming[0]];
        let [x, y] = exit.guard.symbols(Contents::STATE)[..] else { panic!("{:?}", exit.guard) };
        test(&graph, exit.from, x, y);
    });
}

fn needed_conjuncts(x: Term, y: Term) -> [Term; 2] {
    [x.at_most(x.with_value(3), false), y.equals(x + x)]
}

#[test]
fn a_counterexample_with_one_input_changed_is_rejected() {
    let source = "int main(void) { if (__VERIFIER_nondet_int() == 4 && __VERIFIER_nondet_int() == 9) reach_error(); }";
    with_encoding(&program(source), Runs::All, |encoding| {
        let fails =
            |inputs: &[u128]| accepts(encoding, Evidence::Counterexample(Counterexample { inputs: inputs.into() }));
        assert_eq!([fails(&[4, 9]), fails(&[5, 9]), fails(&[4, 8]), fails(&[4])], [true, false, false, false]);
    });
}

#[test]
fn invariants_with_one_needed_conjunct_dropped_are_rejected() {
    with_loop(Runs::All, |graph, head, x, y| {
        let proves = |invariant| {
            let mut invariants = index_vec![Term::boolean(true); graph.nodes().len()];
            invariants[head] = invariant;
            accepts(graph.encoding, Evidence::Proof(Proof::Invariants(graph, invariants)))
        };
        let [bound, relation] = needed_conjuncts(x, y);
        assert_eq!([bound & relation, bound, relation, Term::boolean(false)].map(proves), [true, false, false, false]);
    });
}

#[test]
fn a_proof_about_only_some_runs_is_rejected() {
    with_loop(Runs::Defined, |graph, head, x, y| {
        let mut invariants = index_vec![Term::boolean(true); graph.nodes().len()];
        invariants[head] = Term::all(needed_conjuncts(x, y));
        assert!(!accepts(graph.encoding, Evidence::Proof(Proof::Invariants(graph, invariants))));
    });
}

#[test]
fn induction_needs_its_invariants_and_they_must_hold() {
    with_loop(Runs::All, |graph, head, x, y| {
        let proves = |conjuncts: &[Term]| {
            let mut invariants = index_vec![Vec::new(); graph.nodes().len()];
            invariants[head] = conjuncts.into();
            accepts(graph.encoding, Evidence::Proof(Proof::KInduction { graph, invariants, steps: 2 }))
        };
        let ([bound, relation], untrue) = (needed_conjuncts(x, y), y.equals(y.with_value(6)));
        assert_eq!([proves(&[relation]), proves(&[bound]), proves(&[untrue])], [true, false, false]);
    });
}

#[test]
fn explicit_states_with_one_left_out_are_rejected() {
    with_loop(Runs::All, |graph, head, x, y| {
        let proves = |left_out| {
            let mut states = index_vec![Vec::new(); graph.nodes().len()];
            states[Graph::ENTRY].push(Valuation::default());
            let state = |count| Valuation(vec![(x, x.with_value(count)), (y, y.with_value(2 * count))]);
            states[head].extend((0..=3).filter(|&count| count != left_out).map(state));
            accepts(graph.encoding, Evidence::Proof(Proof::States(graph, states)))
        };
        assert_eq!([0, 1, 2, 3, 4].map(proves), [false, false, false, false, true]);
    });
}

#[test]
fn a_bound_that_a_run_passes_is_rejected() {
    with_encoding(&program(COUNTING), Runs::All, |encoding| {
        assert_eq!(
            [2, 3].map(|bound| accepts(encoding, Evidence::Proof(Proof::Bound(encoding, bound)))),
            [false, true]
        );
    });
}

#[test]
fn paths_are_rejected_if_one_of_them_fails() {
    for (last, is_proved) in [(3, true), (2, false)] {
        let source = format!(
            "int main(void) {{
              int taken = 0;
              for (int i = 0; i < 3; i++) if (__VERIFIER_nondet_int()) taken++;
              if (taken > {last}) reach_error();
            }}"
        );
        with_encoding(&program(&source), Runs::All, |encoding| {
            assert_eq!(accepts(encoding, Evidence::Proof(Proof::Paths(encoding))), is_proved);
        });
    }
}

#[test]
fn one_run_proves_only_a_safe_program_without_inputs() {
    for (condition, is_proved) in [("0", true), ("1", false), ("__VERIFIER_nondet_int()", false)] {
        with_encoding(
            &program(&format!("int main(void) {{ if ({condition}) reach_error(); }}")),
            Runs::All,
            |encoding| {
                assert_eq!(accepts(encoding, Evidence::Proof(Proof::OnlyRun)), is_proved);
            },
        );
    }
}
