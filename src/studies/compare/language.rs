//! Sets of error traces, as minimal deterministic automata.

use std::collections::{BTreeMap, VecDeque};

use indexmap::IndexSet;
use regex_automata::dfa::{Automaton as _, StartKind, dense};
use regex_automata::nfa::thompson::{Builder, NFA, Transition};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use super::{Alphabet, Automaton, Trace};
use crate::kernel::system::{BEYOND, ERROR};

const MOST_BYTES: usize = 1 << 20;
const MOST_STATES: usize = 400;

/// States are numbered as a breadth-first walk finds them, so equal languages are equal values.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Language {
    /// For each state, the next by letter. Each state leads to the accepting one.
    pub(super) moves: Vec<BTreeMap<usize, usize>>,
    /// No error trace begins with another, so there is at most one.
    pub(super) accepting: Option<usize>,
}

impl Language {
    /// What any of the automata accepts. `None` if that is too large, or the graph has more than 256 letters.
    pub(super) fn of<'a>(alphabet: &Alphabet, automata: impl IntoIterator<Item = &'a Automaton>) -> Option<Self> {
        let config = dense::Config::new().start_kind(StartKind::Anchored).match_kind(MatchKind::All);
        let config = config.dfa_size_limit(Some(MOST_BYTES)).determinize_size_limit(Some(MOST_BYTES));
        let dfa =
            dense::Builder::new().configure(config.minimize(true)).build_from_nfa(&union(alphabet, automata)?).ok()?;
        let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes)).ok()?;
        let (mut language, mut states) = (Self::default(), IndexSet::<_, FxBuildHasher>::from_iter([start]));
        while let Some(&state) = states.get_index(language.moves.len()) {
            let accepts = dfa.is_match_state(dfa.next_eoi_state(state));
            language.accepting = language.accepting.or(accepts.then_some(language.moves.len()));
            let moves = (0..alphabet.letters.len()).map(|letter| (letter, dfa.next_state(state, letter as u8)));
            let moves = moves.filter(|&(_, next)| !accepts && !dfa.is_dead_state(next));
            language.moves.push(moves.map(|(letter, next)| (letter, states.insert_full(next).0)).collect());
        }
        (states.len() <= MOST_STATES).then_some(language)
    }

    pub(super) fn contains(&self, trace: &[usize]) -> bool {
        self.accepts_in(trace.iter().try_fold(0, |state, letter| self.next(state, *letter)))
    }

    /// A shortest trace of this language that the other lacks. `None` if the other includes this one.
    pub fn shortest_outside(&self, other: &Self) -> Option<Trace> {
        let (mut pending, mut seen) = (VecDeque::from([(0, Some(0), Trace::new())]), FxHashSet::default());
        while let Some((own, theirs, trace)) = pending.pop_front() {
            if self.accepts_in(Some(own)) && !other.accepts_in(theirs) {
                return Some(trace);
            }
            for (&letter, &next) in &self.moves[own] {
                let theirs = theirs.and_then(|state| other.next(state, letter));
                if seen.insert((next, theirs)) {
                    pending.push_back((next, theirs, [&trace[..], &[letter]].concat()));
                }
            }
        }
        None
    }

    fn next(&self, state: usize, letter: usize) -> Option<usize> {
        self.moves[state].get(&letter).copied()
    }

    fn accepts_in(&self, state: Option<usize>) -> bool {
        state.is_some() && state == self.accepting
    }
}

/// Each letter is a byte. An accepting state leads into a copy of the graph, whose sinks match.
fn union<'a>(alphabet: &Alphabet, automata: impl IntoIterator<Item = &'a Automaton>) -> Option<NFA> {
    let mut nfa = Builder::new();
    nfa.start_pattern().ok()?;
    let (start, matched) = (nfa.add_union(Vec::new()).ok()?, nfa.add_match().ok()?);
    let add_states =
        |nfa: &mut Builder, count| (0..count).map(|_| nfa.add_union(Vec::new()).ok()).collect::<Option<Vec<_>>>();
    let places = add_states(&mut nfa, alphabet.places.len())?;
    let mut edges = vec![(places[ERROR.index()], None, matched), (places[BEYOND.index()], None, matched)];
    edges.extend(
        alphabet.letters.iter().enumerate().map(|(number, own)| (places[own.from], Some(number), places[own.to])),
    );
    for automaton in automata {
        let states = add_states(&mut nfa, automaton.states.len())?;
        edges.extend(states.first().map(|&first| (start, None, first)));
        edges.extend(automaton.edges.iter().map(|edge| (states[edge.from], edge.letter, states[edge.to])));
        let accepting = automaton.states.iter().zip(&states).filter(|(state, _)| state.accepts);
        edges.extend(accepting.map(|(state, &id)| (id, None, places[state.place])));
    }
    for (from, letter, mut next) in edges {
        if let Some(letter) = letter {
            let byte = u8::try_from(letter).ok()?;
            next = nfa.add_range(Transition { start: byte, end: byte, next }).ok()?;
        }
        nfa.patch(from, next).ok()?;
    }
    nfa.finish_pattern(start).ok()?;
    nfa.build(start, start).ok()
}
