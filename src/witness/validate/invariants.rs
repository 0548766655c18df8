//! The invariants of a correctness witness, placed at the program's sites.
//!
//! A witness may have several states for one place. What holds there is that one of their invariants does.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claims, Reader};
use super::sites::{Anchor, Event, SiteId, Sites};
use crate::kernel::program::build;
use crate::kernel::program::{Edge, EdgeId, Expr, LocId, Op, Role};
use crate::task::Stop;
use crate::witness::automaton::{Automaton, Guard, SourceRange, StateId, Transition};
use crate::witness::landmarks::{control, identifiers, is_label, written_lvalue};

/// How far below its keyword the body of a loop is looked for.
const LINES_TO_A_BODY: u32 = 3;

pub(super) struct Invariants {
    pub at: BTreeMap<SiteId, Expr>,
    /// Parts that say nothing about the program.
    pub notes: Vec<String>,
    /// Parts that may say something and cannot be checked.
    pub unchecked: Vec<String>,
}

pub(super) fn place(automaton: &Automaton, sites: &Sites, reader: &Reader) -> Result<Invariants, Stop> {
    let placer = Placer::new(automaton, sites);
    let (mut states_at, mut unchecked) = (BTreeMap::<SiteId, Vec<StateId>>::new(), automaton.unchecked.clone());
    for (id, state) in automaton.states.iter().enumerate() {
        let found = placer.sites_of(id);
        if let (Some(claim), true) = (&state.invariant, found.is_empty() && placer.may_be_reached(id)) {
            unchecked.push(format!("the invariant `{}` has no place in the program", claim.text));
        }
        found.into_iter().for_each(|site| states_at.entry(site).or_default().push(id));
    }
    let mut claims = Claims::new(sites.program);
    let mut alternatives = Vec::new();
    for (site, states) in states_at {
        let invariants: Option<Vec<_>> =
            states.iter().map(|&state| automaton.states[state].invariant.as_ref()).collect();
        let conjuncts = invariants.into_iter().flatten().map(|claim| claims.add(claim, &sites.all[site]));
        alternatives.push((site, conjuncts.unique().collect_vec()));
    }
    claims.read(reader)?;
    let at = alternatives.into_iter().filter_map(|(site, alternatives)| {
        let meanings = alternatives.iter().map(|conjuncts| claims.meaning(conjuncts, &sites.all[site])).collect_vec();
        let whole = meanings.into_iter().collect::<Option<Vec<_>>>()?.into_iter().tree_reduce(build::or)?;
        Some((site, whole)).filter(|(_, whole)| whole.integer() != Some(1))
    });
    let at = at.collect();
    let mut notes = Vec::new();
    for (text, reason) in &claims.unread {
        if identifiers(text).any(|name| name.starts_with("__") && reason.contains(name)) {
            notes.push(format!("left out `{text}`, which is about the producer's own variables"));
        } else {
            unchecked.push(format!("`{text}` cannot be read: {reason}"));
        }
    }
    Ok(Invariants { at, notes: notes.into_iter().unique().collect(), unchecked })
}

struct Placer<'a> {
    automaton: &'a Automaton,
    sites: &'a Sites<'a>,
    entering: FxHashMap<StateId, Vec<&'a Transition>>,
    leaving: FxHashMap<StateId, Vec<&'a Transition>>,
    heads: FxHashMap<LocId, SiteId>,
    edges_by_line: BTreeMap<u32, Vec<EdgeId>>,
}

impl<'a> Placer<'a> {
    fn new(automaton: &'a Automaton, sites: &'a Sites) -> Self {
        let by = |end: fn(&Transition) -> StateId| {
            automaton.transitions.iter().into_group_map_by(|transition| end(transition))
        };
        let heads = sites.all.iter().enumerate().filter_map(|(id, site)| match (site.anchor, site.event) {
            (Anchor::Before(head), Event::LoopHead) => Some((head, id)),
            _ => None,
        });
        let lines = sites
            .program
            .edges
            .iter_enumerated()
            .filter_map(|(id, edge)| Some((edge.origin.as_ref()?.span.start.line, id)));
        Self {
            automaton,
            sites,
            entering: by(|transition| transition.to).into_iter().collect(),
            leaving: by(|transition| transition.from).into_iter().collect(),
            heads: heads.collect(),
            edges_by_line: lines.into_group_map().into_iter().collect(),
        }
    }

    fn entering(&self, state: StateId) -> impl Iterator<Item = &'a Transition> {
        self.entering.get(&state).into_iter().flatten().copied()
    }

    fn leaving(&self, state: StateId) -> impl Iterator<Item = &'a Transition> {
        self.leaving.get(&state).into_iter().flatten().copied()
    }

    fn edges_at(&self, place: &SourceRange) -> impl Iterator<Item = EdgeId> {
        let (file, lines) = (self.sites.file(place), place.first_line..=place.last_line.max(place.first_line));
        self.edges_by_line.range(lines).flat_map(|(_, edges)| edges).copied().filter(move |&edge| {
            let span = self.sites.program.edges[edge].origin.as_ref().map(|origin| origin.span);
            span.is_some_and(|span| span.file == file && self.sites.overlaps(place, span))
        })
    }

    /// Code that no run can come to is not lowered, and anything holds there.
    fn may_be_reached(&self, state: StateId) -> bool {
        let program = self.sites.program;
        self.entering(state).any(|transition| {
            let Some(place) = &transition.place else { return true };
            let file = self.sites.file(place);
            let lines = program.files[file].bytes.split(|&byte| byte == b'\n').count();
            let mut definitions = program.functions.iter().filter_map(|function| function.span);
            place.first_line as usize > lines
                || definitions.any(|span| span.file == file && self.sites.overlaps(place, span))
        })
    }

    fn sites_of(&self, state: StateId) -> Vec<SiteId> {
        if let Some(site) = self.function_exit(state).or_else(|| self.loop_head(state)) {
            let is_at_test = self.entering(state).any(|transition| transition.guard == Guard::LoopTest);
            return vec![if is_at_test { self.sites.test_of(site) } else { site }];
        }
        let arrivals = self.entering(state).flat_map(|transition| self.after(transition)).unique().collect_vec();
        // A guess at its place must not let a state without an invariant cancel another's.
        if !arrivals.is_empty() || self.automaton.states[state].invariant.is_none() {
            return arrivals;
        }
        self.leaving(state).filter_map(|transition| self.before(transition.place.as_ref()?)).unique().collect()
    }

    /// Automizer gives a return the line of its call, and nothing else.
    fn function_exit(&self, state: StateId) -> Option<SiteId> {
        let is_bare = |transition: &&Transition| transition.guard == Guard::Operation && !transition.enters_loop;
        let call = self.leaving(state).find(is_bare)?.place.as_ref().filter(|place| place.offsets.is_none())?;
        self.automaton.states[state].invariant.as_ref()?;
        self.sites.near(call).find_map(|site| {
            let Event::Call(callee) = self.sites.all[site].event else { return None };
            let function = &self.sites.program.functions[callee];
            let is_empty = self
                .sites
                .program
                .outgoing(function.entry)
                .all(|(_, edge)| edge.to == function.exit && written_lvalue(self.sites.program, edge).is_none());
            let is_within = |place: &SourceRange| {
                is_empty && place == call || function.span.is_some_and(|span| self.sites.overlaps(place, span))
            };
            let comes_from_callee =
                self.entering(state).all(|transition| transition.place.as_ref().is_some_and(is_within));
            self.sites
                .exits(&function.name)
                .first()
                .copied()
                .filter(|_| comes_from_callee && self.sites.all[site].function != callee)
        })
    }

    /// The loop that most ways into the state lead to, or of several the one that the ways out begin in.
    fn loop_head(&self, state: StateId) -> Option<SiteId> {
        let entering = || self.entering(state).filter(|transition| transition.enters_loop);
        let at_label = self.entering(state).filter(|transition| transition.guard == Guard::Statement);
        let named = entering().chain(at_label).find_map(|transition| {
            let place = transition.place.as_ref()?;
            let heads = self.sites.matching(&Guard::Loop, Some(place), false).sites;
            let keywords = self.sites.near(place).filter(|&site| self.sites.all[site].event == Event::LoopHead);
            // A location invariant at a loop's keyword speaks of the state before the loop alone.
            let is_meant = |keyword| {
                self.sites.begins_at(place, keyword)
                    && (transition.enters_loop || is_label(self.sites.program, keyword))
            };
            let mut exact = keywords.filter(|&site| self.sites.all[site].span.is_some_and(is_meant));
            exact
                .next()
                .or(heads.first().copied().filter(|_| matches!(transition.guard, Guard::Loop | Guard::LoopTest)))
        });
        named.or_else(|| {
            let mut votes = entering().flat_map(|transition| self.heads_after(transition)).counts();
            votes.retain(|_, votes| 2 * *votes > entering().count());
            let distance = |head: SiteId| {
                let line = self.sites.all[head].span.map_or(0, |keyword| keyword.start.line);
                self.leaving(state)
                    .filter_map(|transition| Some(transition.place.as_ref()?.first_line.abs_diff(line)))
                    .min()
            };
            votes
                .into_iter()
                .min_by_key(|&(head, votes)| (std::cmp::Reverse(votes), distance(head), head))
                .map(|(head, _)| head)
        })
    }

    /// The loop heads that follow the transition's place with nothing of note between, or that stand on its line.
    fn heads_after(&self, transition: &Transition) -> Vec<SiteId> {
        let (program, Some(place)) = (self.sites.program, &transition.place) else { return Vec::new() };
        let is_other_way =
            |edge| matches!(transition.guard, Guard::Control(way) if control(program, edge) == Some(!way));
        let is_silent = |edge: &Edge| {
            let is_test =
                edge.origin.as_ref().is_some_and(|origin| matches!(origin.role, Role::Test { .. } | Role::Case { .. }));
            !is_test && (written_lvalue(program, edge).is_none() || matches!(edge.op, Op::Havoc { .. }))
        };
        let mut pending =
            self.edges_at(place).filter(|&edge| !is_other_way(edge)).map(|edge| program.edges[edge].to).collect_vec();
        if let Guard::Enter(name) = &transition.guard {
            pending = self
                .sites
                .entries(name)
                .iter()
                .map(|&site| program.functions[self.sites.all[site].function].entry)
                .collect();
        }
        let (mut heads, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(location) = pending.pop() {
            match self.heads.get(&location) {
                _ if !seen.insert(location) => {}
                Some(&head) => heads.push(head),
                None => pending
                    .extend(program.outgoing(location).filter(|(_, edge)| is_silent(edge)).map(|(_, edge)| edge.to)),
            }
        }
        if heads.is_empty() { self.sites.matching(&Guard::Loop, Some(place), false).sites } else { heads }
    }

    /// Where a run is when it has taken the transition, if that is beyond doubt.
    fn after(&self, transition: &Transition) -> Vec<SiteId> {
        let place = transition.place.as_ref();
        match &transition.guard {
            Guard::Enter(name) => self.sites.entries(name),
            Guard::Leave(_) => Vec::new(),
            Guard::Loop | Guard::LoopTest => place.and_then(|place| self.single_iteration(place)).into_iter().collect(),
            Guard::Operation if !transition.enters_loop && place.is_none_or(|place| place.offsets.is_none()) => {
                Vec::new()
            }
            guard => {
                Some(self.sites.matching(guard, place, false))
                    .filter(|found| !found.is_ambiguous)
                    .unwrap_or_default()
                    .sites
            }
        }
    }

    /// `do { … } while (0)` has no head, but its body has a first statement.
    fn single_iteration(&self, place: &SourceRange) -> Option<SiteId> {
        let following = SourceRange { last_line: place.first_line.saturating_add(LINES_TO_A_BODY), ..place.clone() };
        let statements = self.sites.near(&following).filter(|&id| self.sites.all[id].event == Event::Statement);
        let starts = statements.filter_map(|id| Some((self.sites.all[id].span?, id)));
        let starts =
            starts.filter(|(span, _)| (span.start.line, Some(span.start.column)) > (place.first_line, place.column));
        let (span, first) = starts.min_by_key(|(span, _)| span.start)?;
        let before = self.sites.program.files[span.file].bytes.get(..span.start.offset as usize)?.trim_ascii_end();
        before.strip_suffix(b"{").unwrap_or(before).trim_ascii_end().ends_with(b"do").then_some(first)
    }

    /// The statement that a transition begins.
    fn before(&self, place: &SourceRange) -> Option<SiteId> {
        let statements = self.sites.near(place).filter_map(|id| {
            let site = &self.sites.all[id];
            let span = site.span.filter(|&span| site.event == Event::Statement && self.sites.overlaps(place, span))?;
            (span.start.line == place.first_line).then_some((id, span.start.offset))
        });
        let statements = statements.sorted_by_key(|&(_, offset)| offset).map(|(id, _)| id).collect_vec();
        if place.offsets.is_some() { statements.last().copied() } else { statements.first().copied() }
    }
}
