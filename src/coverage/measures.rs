//! The measures. An entry in [`MEASURES`] is all it takes for one to appear in every output.

use std::time::Duration;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Domain, Items};
use super::recorder::{Formulas, Record};
use crate::kernel::program::{DeclarationId, EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Program};

#[derive(Debug)]
pub(crate) struct Measure {
    /// Its name in `result.json`.
    pub key: &'static str,
    pub title: &'static str,
    /// What it can and cannot tell.
    pub meaning: &'static str,
    pub domain: Domain,
    /// Whether weights are numbers of visits rather than 0 or 1.
    pub counts_visits: bool,
    /// A weight for each item of the domain, 0 if it is not covered; `None` if the engine gives it no meaning.
    pub(super) weigh: fn(&Moment) -> Option<Vec<u64>>,
}

pub(crate) const MEASURES: &[Measure] = &[
    Measure {
        key: "visited_lines",
        title: "Visited lines",
        meaning: "Lines that the analysis looked at, with how often it did. A first, coarse pass visits nearly \
                  everything, so a low figure tells more than a high one.",
        domain: Domain::Lines,
        counts_visits: true,
        weigh: |now| Some(now.items.lines.iter().map(|(_, edges)| now.visits(edges).max().unwrap_or(0)).collect()),
    },
    Measure {
        key: "visited_variables",
        title: "Visited variables",
        meaning: "Variables whose declaration the analysis came to. It does not say that their values mattered.",
        domain: Domain::Variables,
        counts_visits: false,
        weigh: |now| flags(now.items.variables.iter().map(|(_, edges)| now.visits(edges).any(|count| count > 0))),
    },
    Measure {
        key: "predicate_abstraction_variables",
        title: "Predicate-abstraction variables",
        meaning: "Variables that occur in the formulas at loop heads: after TRUE, those that the proof needs there. A \
                  variable that is constant there, or matters only between two loop heads, does not count.",
        domain: Domain::Variables,
        counts_visits: false,
        weigh: |now| {
            let tracked: FxHashSet<_> = now.formulas()?.variables.values().flatten().collect();
            flags(now.items.variables.iter().map(|(variable, _)| tracked.contains(variable)))
        },
    },
    Measure {
        key: "predicate_considered_locations",
        title: "Predicate-considered locations",
        meaning: "Locations that can be reached while testing only variables that the formulas speak of. It is \
                  strict: one test of a variable that the proof does not need hides everything after it.",
        domain: Domain::Locations,
        counts_visits: false,
        weigh: |now| {
            let considered = considered_locations(now.program, now.formulas()?);
            flags(now.items.locations.iter().map(|&(location, _)| considered[location]))
        },
    },
    Measure {
        key: "visited_locations",
        title: "Visited locations",
        meaning: "Locations that the analysis ever came to, with how often it did. The hottest show where its work \
                  went, not where a run spends its time.",
        domain: Domain::Locations,
        counts_visits: true,
        weigh: |now| Some(now.items.locations.iter().map(|(_, edges)| now.visits(edges).sum()).collect()),
    },
    Measure {
        key: "reached_locations",
        title: "Reached locations",
        meaning: "Locations in the engine's last set of abstract states. Those that were visited and are not here \
                  were ruled out by a refinement, or had yet to be explored again.",
        domain: Domain::Locations,
        counts_visits: false,
        weigh: |now| {
            let reached = now.record.reached.at(now.time)?;
            flags(now.items.locations.iter().map(|(location, _)| reached.contains(location.index())))
        },
    },
];

/// A search as it stood at some time.
pub(super) struct Moment<'a> {
    pub program: &'a Program,
    pub items: &'a Items,
    pub record: &'a Record,
    pub time: Duration,
}

impl Moment<'_> {
    /// Only final counts are kept, so before the end they tell no more than whether an edge was visited.
    fn visits(&self, edges: &[EdgeId]) -> impl Iterator<Item = u64> {
        edges.iter().map(|&edge| self.record.edges[edge]).map(|(count, first)| count * u64::from(first <= self.time))
    }

    pub fn formulas(&self) -> Option<&Formulas> {
        self.record.formulas.at(self.time).map(|formulas| &**formulas)
    }
}

fn flags(covered: impl Iterator<Item = bool>) -> Option<Vec<u64>> {
    Some(covered.map(u64::from).collect())
}

/// Searches pairs of a location and the start of the block whose formulas are in force there.
fn considered_locations(program: &Program, formulas: &Formulas) -> IndexVec<LocId, bool> {
    let mut considered = index_vec![false; program.locations.len()];
    let mut seen = FxHashSet::default();
    let mut return_sites = FxHashMap::<FunctionId, Vec<LocId>>::default();
    let mut exits = FxHashMap::<FunctionId, Vec<LocId>>::default();
    let mut pending = vec![(program.entry(), program.entry())];
    while let Some((location, block)) = pending.pop() {
        let block = if formulas.variables.contains_key(&location) { location } else { block };
        if !seen.insert((location, block)) {
            continue;
        }
        let is_first = !std::mem::replace(&mut considered[location], true);
        let function = program.locations[location].function;
        if program.functions[function].exit == location {
            exits.entry(function).or_default().push(block);
            pending.extend(return_sites.get(&function).into_iter().flatten().map(|&site| (site, block)));
        }
        for (_, edge) in program.outgoing(location) {
            match &edge.op {
                Op::Assume { condition, .. } if !is_tracked(program, condition, formulas.variables.get(&block)) => {}
                Op::Call(call) => {
                    pending.push((program.functions[call.callee].entry, block));
                    if is_first {
                        return_sites.entry(call.callee).or_default().push(edge.to);
                        pending.extend(exits.get(&call.callee).into_iter().flatten().map(|&block| (edge.to, block)));
                    }
                }
                _ => pending.push((edge.to, block)),
            }
        }
    }
    considered
}

fn is_tracked(program: &Program, condition: &Expr, tracked: Option<&FxHashSet<DeclarationId>>) -> bool {
    let declaration = match condition.kind {
        ExprKind::Var(variable) => program.variables[variable].declaration,
        ExprKind::Address(site) => program.sites[site].declaration,
        _ => None,
    };
    declaration.is_none_or(|declaration| tracked.is_some_and(|tracked| tracked.contains(&declaration)))
        && condition.operands().all(|operand| is_tracked(program, operand, tracked))
}
