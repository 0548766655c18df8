//! The transitions of a violation witness, placed at the program's sites.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claims, Conjuncts, Reader};
use super::sites::{Event, Match, Site, SiteId, Sites};
use crate::kernel::program::{Expr, Op};
use crate::task::{Label, Stop};
use crate::witness::automaton::{Automaton, Guard, SourceRange, StateId, Transition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    State(StateId),
    /// The witness has no more to say, and any violation confirms it.
    Accepted,
    /// The witness rules the run out.
    Sink,
}

#[derive(Clone, Debug)]
pub(super) struct Move<C = Option<Expr>> {
    pub goal: Goal,
    pub condition: C,
    /// Whether a run that fails the condition may meet it at another site, and so goes on.
    pub may_wait: bool,
    /// The thread that may make it, counted from 0.
    pub thread: Option<u64>,
}

pub(super) struct Moves {
    pub start: Goal,
    /// What each state does at each site. Elsewhere it stays as it is.
    pub at: BTreeMap<SiteId, BTreeMap<StateId, Vec<Move>>>,
    pub notes: Vec<String>,
}

pub(super) fn place(automaton: &Automaton, sites: &Sites, reader: &Reader) -> Result<Moves, Stop> {
    let mut placer = Placer {
        automaton,
        sites,
        claims: Claims::new(sites.program),
        matches: FxHashMap::default(),
        ends: ending_states(automaton),
        moves: vec![Vec::new(); automaton.states.len()],
        skips: vec![Vec::new(); automaton.states.len()],
        skipped_lines: Vec::new(),
    };
    automaton.transitions.iter().for_each(|transition| placer.add(transition));
    placer.claims.read(reader)?;
    Ok(placer.finish())
}

/// The states from which a violation state follows without a further branch or input.
fn ending_states(automaton: &Automaton) -> FxHashSet<StateId> {
    let unconditional = automaton
        .transitions
        .iter()
        .filter(|transition| matches!(transition.guard, Guard::Operation | Guard::Enter(_) | Guard::Leave(_)));
    let sources = unconditional.map(|transition| (transition.to, transition.from)).into_group_map();
    let mut pending = automaton.states.iter().positions(|state| state.is_violation).collect_vec();
    let mut ends = FxHashSet::default();
    while let Some(state) = pending.pop() {
        if ends.insert(state) {
            pending.extend(sources.get(&state).into_iter().flatten());
        }
    }
    ends
}

struct Placer<'a> {
    automaton: &'a Automaton,
    sites: &'a Sites<'a>,
    claims: Claims<'a>,
    matches: FxHashMap<(&'a Guard, Option<&'a SourceRange>, bool), Match>,
    ends: FxHashSet<StateId>,
    moves: Vec<Vec<(SiteId, Move<Conjuncts>)>>,
    /// The targets of each state's transitions that stand for nothing here, such as another verifier's temporaries.
    skips: Vec<Vec<StateId>>,
    skipped_lines: Vec<u32>,
}

impl<'a> Placer<'a> {
    fn add(&mut self, transition: &'a Transition) {
        let Transition { from, to, guard, place, assumption, .. } = transition;
        let (sites, target) = (self.sites, &self.automaton.states[*to]);
        let goal = if target.is_sink { Goal::Sink } else { Goal::State(*to) };
        let is_in_caller =
            matches!((guard, assumption), (Guard::Leave(name), Some(claim)) if claim.scope.as_ref() != Some(name));
        let key = (guard, place.as_ref(), is_in_caller);
        let mut found = self.matches.entry(key).or_insert_with(|| sites.matching(key.0, key.1, key.2)).clone();
        let is_last = target.is_violation && matches!(guard, Guard::Operation | Guard::Enter(_) | Guard::Target);
        let mut violations = Vec::new();
        if is_last || self.ends.contains(to) && place.is_some() && matches!(guard, Guard::Operation | Guard::Enter(_)) {
            violations = sites.violations(place.as_ref());
            // Runs pass checks for lost blocks all the time, and must not leave the rest of the witness behind there.
            let ends_run = |site: &Site| {
                matches!(site.event, Event::Violation(edge)
                if site.span.is_some() && !matches!(sites.program.edges[edge].op, Op::Violation(Label::ValidMemtrack | Label::Termination)))
            };
            violations.retain(|&site| is_last || ends_run(&sites.all[site]));
        }
        let says_nothing = *guard == Guard::Operation && assumption.is_none();
        if says_nothing && found.is_ambiguous {
            found.sites.clear();
        }
        // GraphML may enter its violation state before the violation, but not at a line without code.
        let must_match = *guard == Guard::Target
            || is_last && place.as_ref().is_some_and(|place| sites.near(place).next().is_none()) && says_nothing;
        if found.sites.is_empty() && !target.is_sink && !(must_match || is_last && !violations.is_empty()) {
            self.skips[*from].push(*to);
            self.skipped_lines.extend(place.iter().filter(|_| assumption.is_some()).map(|place| place.first_line));
        }
        for site in found.sites {
            self.add_move(transition, site, goal, found.is_ambiguous);
        }
        for site in violations {
            // An assumption is about the state after its operation, unless that is the violation itself.
            let claim = assumption.as_ref().filter(|_| is_last && *guard == Guard::Operation);
            let condition = claim.map(|claim| self.claims.add(claim, &sites.all[site])).unwrap_or_default();
            self.moves[*from].push((site, Move { goal: Goal::Accepted, condition, may_wait: false, thread: None }));
        }
    }

    fn add_move(&mut self, transition: &Transition, mut site: SiteId, goal: Goal, may_wait: bool) {
        let (mut from, thread) = (transition.from, transition.thread.filter(|_| self.sites.program.has_threads));
        // What is assumed of a call is checked once its parameters are bound.
        if let (Event::Call(_), Guard::Enter(name), Some(claim)) =
            (self.sites.all[site].event, &transition.guard, &transition.assumption)
            && claim.scope.as_ref().is_none_or(|scope| scope == name)
            && let [entry] = self.sites.entries(name)[..]
        {
            let calling = self.moves.len();
            self.moves[from]
                .push((site, Move { goal: Goal::State(calling), condition: Conjuncts::default(), may_wait, thread }));
            self.moves.push(Vec::new());
            self.skips.push(Vec::new());
            (from, site) = (calling, entry);
        }
        let condition = transition.assumption.as_ref().map(|claim| self.claims.add(claim, &self.sites.all[site]));
        self.moves[from].push((site, Move { goal, condition: condition.unwrap_or_default(), may_wait, thread }));
    }

    /// The states that skipped transitions lead to, and the state itself.
    fn closure(&self, state: StateId) -> Vec<StateId> {
        let (mut closure, mut pending) = (indexmap::IndexSet::<_>::new(), vec![state]);
        while let Some(state) = pending.pop() {
            if closure.insert(state) {
                pending.extend(&self.skips[state]);
            }
        }
        closure.into_iter().collect()
    }

    fn finish(mut self) -> Moves {
        let mut at = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        let (mut goals, mut pending) = (FxHashMap::default(), Vec::new());
        let mut settle = |placer: &Self, goal: Goal, pending: &mut Vec<_>| {
            *goals.entry(goal).or_insert_with(|| {
                let Goal::State(state) = goal else { return goal };
                let closure = placer.closure(state);
                if closure
                    .iter()
                    .any(|&state| placer.automaton.states.get(state).is_some_and(|state| state.is_violation))
                {
                    return Goal::Accepted;
                }
                pending.push((state, closure));
                goal
            })
        };
        let start = settle(&self, Goal::State(self.automaton.entry), &mut pending);
        while let Some((state, closure)) = pending.pop() {
            for (site, way) in closure.into_iter().flat_map(|state| self.moves[state].clone()).collect_vec() {
                let goal = settle(&self, way.goal, &mut pending);
                let condition = self.claims.meaning(&way.condition, &self.sites.all[site]);
                // What cannot be read rules nothing out.
                if goal != Goal::Sink || condition.is_some() || way.condition == Conjuncts::default() {
                    at.entry(site).or_default().entry(state).or_default().push(Move {
                        goal,
                        condition,
                        may_wait: way.may_wait,
                        thread: way.thread,
                    });
                }
            }
        }
        let skipped = self
            .skipped_lines
            .iter()
            .unique()
            .map(|line| format!("left out the assumption at line {line}: nothing is assigned there"));
        let unread =
            self.claims.unread.iter().map(|(text, reason)| format!("left out the assumption `{text}`: {reason}"));
        Moves { start, at, notes: skipped.chain(unread).collect() }
    }
}
