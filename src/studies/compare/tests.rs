//! The published example, and the languages against a plain simulation of their automata.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex_automata::dfa::regex::Regex;

use super::alphabet::Letter;
use super::automaton::{Edge, State};
use super::language::Language;
use super::*;
use crate::kernel::passes::SignedOverflow;
use crate::task::Label;
use crate::verify::Verdict;

const EXAMPLE: &str = include_str!("../../../benchmarks/programs/two_counters.c");
const ALL_ERROR_TRACES: &str = "init (x++|y++)* (x==-1|y==-1)";
const PUBLISHED_ORDER: [&str; 6] =
    ["init x==-1", "init x++ x==-1", "init y==-1", "init x++ y==-1", "init y++ x==-1", "init y++ y==-1"];

/// The three-location automaton, with `x >= 0` and `y >= 0` as interpolants.
fn textbook() -> Settings {
    Settings { encoding: Letters::Paths, interpolants: Interpolants::Plain, ..Settings::default() }
}

fn published() -> Settings {
    Settings { refute_first: PUBLISHED_ORDER.map(String::from).into(), ..textbook() }
}

fn run(source: &str, method: Method, settings: &Settings) -> Row {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("example.c");
    std::fs::write(&file, source).unwrap();
    let task = Task {
        signed_overflow: SignedOverflow::AssumeAbsent,
        ..Task::new([file], crate::task::Property::named("assertions")).unwrap()
    };
    let mut options = Options::default();
    options.limits.wall_time = Duration::from_secs(120);
    Row::run(method, &task, settings, &options, &mut |_| {}).unwrap()
}

fn steps(row: &Row) -> &[Step] {
    assert_eq!(row.timeline().unwrap().notice, None);
    &row.timeline().unwrap().steps
}

fn refuted(row: &Row) -> Vec<&str> {
    let traces =
        steps(row).iter().filter_map(|step| step.action.strip_prefix("Refute ")?.split(',').next()).collect_vec();
    assert_eq!(traces.len() as u64, row.outcome.subject.as_ref().unwrap().recorder.refinements());
    traces
}

fn last_language(row: &Row) -> &str {
    steps(row).last().unwrap().regex.as_ref().unwrap()
}

#[test]
fn the_example_has_three_locations_and_five_edges() {
    let row = run(EXAMPLE, Method::Impact, &textbook());
    let Alphabet { letters, places } = &row.timeline().unwrap().alphabet;
    let edges = letters.iter().map(|letter| format!("{} {} {}", places[letter.from], letter.name, places[letter.to]));
    assert_eq!(edges.collect_vec(), ["entry init L7", "L7 x++ L7", "L7 y++ L7", "L7 x==-1 error", "L7 y==-1 error"]);
}

#[test]
fn impact_needs_14_vertices_and_6_refutations() {
    for settings in [textbook(), published()] {
        let row = run(EXAMPLE, Method::Impact, &settings);
        assert_eq!(row.outcome.verdict(), Verdict::True);
        assert_eq!((row.record.as_ref().unwrap().states, refuted(&row).len()), (14, 6));
        assert_eq!(steps(&row).last().unwrap().automaton.states[1].label, "x >= 0 && y >= 0");
        assert_eq!(last_language(&row), ALL_ERROR_TRACES);
    }
    assert_eq!(refuted(&run(EXAMPLE, Method::Impact, &published())), PUBLISHED_ORDER);
}

#[test]
fn the_canonical_construction_needs_14_automata_and_hoare_2() {
    let canonical = run(EXAMPLE, Method::Canonical, &textbook());
    let loops = ["", "x++ ", "y++ ", "x++ y++ ", "y++ x++ ", "x++ y++ x++ ", "y++ x++ y++ "];
    let expected =
        loops.iter().cartesian_product(["x==-1", "y==-1"]).map(|(turns, error)| format!("init {turns}{error}"));
    assert_eq!(refuted(&canonical), expected.collect_vec());
    let hoare = run(EXAMPLE, Method::TraceAbstraction, &textbook());
    assert_eq!(refuted(&hoare), ["init x==-1", "init y==-1"]);
    assert_eq!(steps(&hoare)[1].regex.as_deref(), Some("init (x++|y++)* x==-1"));
    for row in [canonical, hoare] {
        assert_eq!((row.outcome.verdict(), last_language(&row)), (Verdict::True, ALL_ERROR_TRACES));
    }
}

#[test]
fn impacts_language_shrinks_when_a_covering_is_undone() {
    let row = run(EXAMPLE, Method::Impact, &published());
    let (before, after) = steps(&row).iter().tuple_windows().find(|(_, after)| after.lost.is_some()).unwrap();
    assert_eq!((&*before.action, before.regex.as_deref()), ("Cover v2 by v1", Some("init (x++)* x==-1")));
    assert_eq!(after.action, "Refute init y==-1, which uncovers v2");
    assert_eq!(after.lost.as_deref(), Some("init x++ x++ x==-1"));
    assert_eq!(row.record.unwrap().coverings_undone, 1);
}

#[test]
fn each_error_vertex_has_the_iteration_that_excludes_it() {
    let row = run(EXAMPLE, Method::Canonical, &textbook());
    let (timeline, traces) = (row.timeline().unwrap(), refuted(&row));
    let unrolling = timeline.unrolling.as_ref().unwrap();
    let mark = |trace: &str| {
        let down = |from, block: crate::kernel::system::BlockId| {
            unrolling.tree.edges.iter().find(|edge| (edge.from, edge.letter) == (from, Some(block.index()))).unwrap().to
        };
        unrolling.excluded_in[timeline.alphabet.read(trace).unwrap().into_iter().fold(0, down)]
    };
    assert_eq!(traces.iter().map(|trace| mark(trace)).collect_vec(), (1..=14).map(Some).collect_vec());
    assert_eq!(mark("init x++ x++ y++ x==-1"), mark("init x++ y++ x==-1"));
    assert_eq!(mark("init x++"), None);
}

#[test]
fn a_shortest_trace_separates_two_languages() {
    let [impact, canonical, hoare] =
        [Method::Impact, Method::Canonical, Method::TraceAbstraction].map(|method| run(EXAMPLE, method, &textbook()));
    let difference = |other: &Row, refutations| {
        let timeline = impact.timeline().unwrap();
        let Difference(only) =
            timeline.difference(other.timeline().unwrap(), |timeline| timeline.after(refutations)).unwrap();
        only.map(|trace| trace.map(|trace| timeline.alphabet.spell(&trace)))
    };
    assert_eq!(difference(&canonical, 2), [None, None]);
    assert_eq!(difference(&hoare, 1), [None, Some("init x++ x==-1".into())]);
    assert_eq!(difference(&canonical, 3), [None, Some("init x++ x++ x==-1".into())]);
    assert_eq!(difference(&canonical, 6), [Some("init x++ y++ x==-1".into()), None]);
}

#[test]
fn variation_1_misses_an_error_that_every_sound_row_finds() {
    let source = EXAMPLE.replace("y++", "y--");
    let missed = run(&source, Method::Impact1, &textbook());
    assert_eq!(missed.outcome.verdict().to_string(), "UNKNOWN (unsound covering)");
    let wrong = missed.record.unwrap().wrong_covering.unwrap();
    assert_eq!(
        [wrong.trace, wrong.label, wrong.covering_label, wrong.unproved],
        ["init y--", "x >= 0", "x >= 0 && y >= 0", "y >= 0"]
    );
    let failure = Verdict::False(Label::UnreachCall);
    assert_eq!(
        run(&source, Method::Impact1, &Settings { order: Order::DepthFirst, ..textbook() }).outcome.verdict(),
        failure
    );
    for method in Method::ALL.into_iter().filter(|method| method.is_sound()) {
        assert_eq!(run(&source, method, &textbook()).outcome.verdict(), failure, "{method:?}");
    }
}

#[test]
fn variation_2_misses_a_covering_that_needs_two_slots() {
    let third_error =
        "if (__VERIFIER_nondet_int()) { if (y == -1) reach_error(); } else if ((x == -1) | (y == -1)) reach_error();";
    let source = EXAMPLE.replace("if (y == -1) reach_error();", third_error);
    let [impact, variation] = [Method::Impact, Method::Impact2].map(|method| run(&source, method, &textbook()));
    assert_eq!([impact.outcome.verdict(), variation.outcome.verdict()], [Verdict::True, Verdict::True]);
    assert_eq!([refuted(&impact).len(), refuted(&variation).len()], [7, 9]);
}

#[test]
fn a_forced_covering_saves_the_expansion() {
    let row = run(EXAMPLE, Method::Impact, &Settings { forced_covering: true, ..textbook() });
    assert_eq!((row.outcome.verdict(), last_language(&row)), (Verdict::True, ALL_ERROR_TRACES));
    assert_eq!((row.record.as_ref().unwrap().states, refuted(&row).len()), (6, 2));
}

/// Calls, inputs, memory and recursion, in each encoding.
#[test]
fn every_encoding_gives_the_same_verdicts() {
    let source = |bound| {
        format!(
            "void reach_error(void); int __VERIFIER_nondet_int(void);
            int depth(int n) {{ return n <= 0 ? 0 : 1 + depth(n - 1); }}
            int main(void) {{
              int cells[2] = {{0, 0}}, n = __VERIFIER_nondet_int();
              if (n > 1) n = 1;
              if (__VERIFIER_nondet_int() == 5) cells[n > 0] = 1;
              if (cells[1] + depth(n) > {bound}) reach_error();
            }}"
        )
    };
    for (encoding, method) in
        [Letters::Blocks, Letters::Paths, Letters::Edges].into_iter().cartesian_product(Method::ALL)
    {
        let settings = Settings { encoding, ..textbook() };
        for (bound, expected) in [(1, Verdict::False(Label::UnreachCall)), (2, Verdict::True)] {
            let verdict = run(&source(bound), method, &settings).outcome.verdict();
            let is_excused = !method.is_sound() && verdict.to_string() == "UNKNOWN (unsound covering)";
            assert!(verdict == expected || is_excused, "{method:?} on {encoding:?} with {bound}: {verdict}");
        }
    }
}

/// `i`, then `a` and `b` at a loop head, then `e` to the error.
fn small_alphabet() -> Alphabet {
    let letters = [("i", 0, 3), ("a", 3, 3), ("b", 3, 3), ("e", 3, 1)];
    let letters = letters.map(|(name, from, to)| Letter { name: name.into(), text: String::new(), from, to });
    Alphabet { letters: letters.into(), places: vec![String::new(); 4] }
}

/// State 0 is at the entry, 1 at the error and the rest at the loop head. ε-edges lead back, as coverings do.
fn automata() -> impl Strategy<Value = Automaton> {
    let edges = prop::collection::vec((2..6usize, 0..4usize, 2..6usize), 0..12);
    (edges, prop::bool::weighted(0.2)).prop_map(|(edges, has_false_vertex)| {
        let state = |id| State {
            place: if id < 2 { id } else { 3 },
            label: String::new(),
            accepts: id == 1 || (id == 5 && has_false_vertex),
        };
        let edges = edges.into_iter().filter_map(|(from, letter, to)| match letter {
            0 => (to < from).then_some(Edge { from, letter: None, to }),
            _ => Some(Edge { from, letter: Some(letter), to: if letter == 3 { 1 } else { to } }),
        });
        Automaton {
            states: (0..6).map(state).collect(),
            edges: edges.chain([Edge { from: 0, letter: Some(0), to: 2 }]).collect(),
        }
    })
}

fn accepts(automaton: &Automaton, state: usize, trace: &[usize]) -> bool {
    automaton.states[state].accepts
        || automaton.edges.iter().filter(|edge| edge.from == state).any(|edge| match edge.letter {
            None => accepts(automaton, edge.to, trace),
            letter => trace.first().copied() == letter && accepts(automaton, edge.to, &trace[1..]),
        })
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn languages_and_expressions_agree_with_their_automata(own in automata(), other in automata()) {
        let alphabet = small_alphabet();
        let [language, theirs] = [&own, &other].map(|automaton| Language::of(&alphabet, [automaton]).unwrap());
        let pattern = language.regex(&alphabet).map(|text| Regex::new(&format!("^{}$", text.replace(' ', ""))).unwrap());
        let turns = (0..=5).flat_map(|length| itertools::repeat_n(1..3, length).multi_cartesian_product());
        let traces = turns.map(|turns| [&[0], &turns[..], &[3]].concat()).collect_vec();
        for trace in &traces {
            let is_accepted = accepts(&own, 0, trace);
            prop_assert_eq!(language.contains(trace), is_accepted);
            prop_assert!(pattern.iter().all(|pattern| pattern.is_match(&alphabet.spell(trace).replace(' ', "")) == is_accepted));
        }
        let separates = |trace: &&Trace| accepts(&own, 0, trace) && !accepts(&other, 0, trace);
        let found = language.shortest_outside(&theirs);
        prop_assert!(found.iter().all(|trace| separates(&trace)));
        prop_assert_eq!(found.as_ref().filter(|trace| trace.len() <= 7), traces.iter().find(separates));
        prop_assert_eq!(language == theirs, found.or(theirs.shortest_outside(&language)).is_none());
    }
}
