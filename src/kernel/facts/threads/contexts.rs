//! What holds whenever a thread is at a location: its locks, its atomic sections, and the threads that it has running.
//!
//! Threads are told apart by their *kind*: the edge that spawns them, or none for the first thread.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Targets;
use crate::kernel::program::{EdgeId, Event, Expr, FunctionId, LocId, Op, Program, Section, SiteId, ThreadOp};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    /// The position of the thread's kind among all.
    pub kind: usize,
    /// Those that it is sure to hold: a site with one object, an offset, and whether other readers may hold it too.
    locks: BTreeSet<(SiteId, u64, bool)>,
    /// Those that it is sure to be in, the outermost first.
    pub sections: Vec<Section>,
    /// The kinds that it may have spawned and not joined, and all that those spawn.
    running: FixedBitSet,
}

pub(crate) struct Contexts {
    /// For each location, one for each kind that may come there.
    at: FxHashMap<LocId, Vec<Context>>,
    /// For each kind, those that may run alongside it, other than as its own ancestors and descendants do.
    alongside: Vec<FixedBitSet>,
    /// The edges that a run may take more than once.
    pub repeated: FxHashSet<EdgeId>,
}

struct Analysis<'a> {
    program: &'a Program,
    targets: &'a Targets,
    /// The kind at position `k + 1` is that of spawn `k`.
    spawns: Vec<EdgeId>,
    /// For each kind, itself and all that it spawns, directly or not.
    families: Vec<FixedBitSet>,
    repeated: FxHashSet<EdgeId>,
    /// The sites that may make more than one object.
    crowded: FxHashSet<SiteId>,
}

impl Context {
    pub fn shares_a_lock_with(&self, other: &Self) -> bool {
        self.locks.iter().any(|&(site, offset, is_shared)| {
            other.locks.contains(&(site, offset, false)) || (!is_shared && other.locks.contains(&(site, offset, true)))
        })
    }

    /// Keeps what holds in the other too, and says whether that is less.
    fn join(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.locks.retain(|lock| other.locks.contains(lock));
        self.sections
            .truncate(self.sections.iter().zip(&other.sections).take_while(|(own, other)| own == other).count());
        self.running.union_with(&other.running);
        *self != before
    }
}

impl Contexts {
    pub fn of(program: &Program, targets: &Targets) -> Self {
        let analysis = Analysis::new(program, targets);
        let mut at = FxHashMap::<_, Vec<_>>::default();
        for kind in 0..analysis.families.len() {
            analysis
                .contexts_of(kind)
                .into_iter()
                .for_each(|(location, context)| at.entry(location).or_default().push(context));
        }
        let mut alongside = vec![FixedBitSet::with_capacity(analysis.families.len()); analysis.families.len()];
        for (&spawn, family) in analysis.spawns.iter().zip(&analysis.families[1..]) {
            for context in at.get(&program.edges[spawn].from).into_iter().flatten() {
                context.running.ones().for_each(|kind| alongside[kind].union_with(family));
                family.ones().for_each(|kind| alongside[kind].union_with(&context.running));
            }
        }
        Self { at, alongside, repeated: analysis.repeated }
    }

    pub fn at(&self, location: LocId) -> &[Context] {
        self.at.get(&location).map_or(&[], Vec::as_slice)
    }

    /// Whether two threads may be in these contexts at once, as far as spawns and joins tell.
    pub fn are_concurrent(&self, first: &Context, second: &Context) -> bool {
        first.running[second.kind] || second.running[first.kind] || self.alongside[first.kind][second.kind]
    }
}

impl<'a> Analysis<'a> {
    fn new(program: &'a Program, targets: &'a Targets) -> Self {
        let calls = program.edges.iter_enumerated().filter_map(|(id, edge)| match &edge.op {
            Op::Call(call) => Some((id, program.locations[edge.from].function, call.callee, call.is_spawn)),
            _ => None,
        });
        let calls = calls.collect_vec();
        let (by_caller, by_callee) =
            (calls.iter().into_group_map_by(|call| call.1), calls.iter().counts_by(|call| call.2));
        let reached_from = |mut pending: Vec<FunctionId>| {
            let mut found = FxHashSet::default();
            while let Some(function) = pending.pop() {
                pending.extend(
                    by_caller
                        .get(&function)
                        .filter(|_| !found.contains(&function))
                        .into_iter()
                        .flatten()
                        .map(|call| call.2),
                );
                found.insert(function);
            }
            found
        };
        let graph: DiGraphMap<_, (), FxBuildHasher> = program.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let components = kosaraju_scc(&graph).into_iter().enumerate();
        let component: FxHashMap<_, _> =
            components.flat_map(|(number, own)| own.into_iter().map(move |location| (location, number))).collect();
        let is_in_loop = |edge: EdgeId| component[&program.edges[edge].from] == component[&program.edges[edge].to];
        let reentered = reached_from(
            calls.iter().filter(|call| by_callee[&call.2] > 1 || is_in_loop(call.0)).map(|call| call.2).collect(),
        );
        let is_repeated = |&edge: &EdgeId| {
            is_in_loop(edge) || reentered.contains(&program.locations[program.edges[edge].from].function)
        };
        let repeated: FxHashSet<_> = program.edges.indices().filter(is_repeated).collect();

        let (mut seen, mut crowded) = (FxHashSet::default(), FxHashSet::default());
        for (id, edge) in program.edges.iter_enumerated() {
            if let Op::Allocate { site, .. } = edge.op {
                crowded.extend((!seen.insert(site) || repeated.contains(&id)).then_some(site));
            }
        }
        let spawns = calls.iter().filter(|call| call.3).collect_vec();
        let family = |(kind, root)| {
            let (functions, mut kinds) = (reached_from(vec![root]), FixedBitSet::with_capacity(1 + spawns.len()));
            kinds.extend(
                spawns.iter().positions(|spawn| functions.contains(&spawn.1)).map(|spawn| spawn + 1).chain([kind]),
            );
            kinds
        };
        let families =
            [program.start].into_iter().chain(spawns.iter().map(|spawn| spawn.2)).enumerate().map(family).collect();
        Self { program, targets, spawns: spawns.iter().map(|spawn| spawn.0).collect(), families, repeated, crowded }
    }

    /// A function's exit leads back to each call of it that this kind makes.
    fn contexts_of(&self, kind: usize) -> FxHashMap<LocId, Context> {
        let program = self.program;
        let root = match kind.checked_sub(1).map(|spawn| &program.edges[self.spawns[spawn]].op) {
            Some(Op::Call(call)) => call.callee,
            _ => program.start,
        };
        let running = FixedBitSet::with_capacity(self.families.len());
        let mut pending = vec![(
            program.functions[root].entry,
            Context { kind, locks: BTreeSet::new(), sections: Vec::new(), running },
        )];
        let (mut contexts, mut returns) =
            (FxHashMap::<LocId, Context>::default(), FxHashMap::<LocId, BTreeSet<LocId>>::default());
        while let Some((location, arriving)) = pending.pop() {
            let is_new = !contexts.contains_key(&location);
            let context = contexts.entry(location).or_insert_with(|| arriving.clone());
            if !(context.join(&arriving) || is_new) {
                continue;
            }
            let context = context.clone();
            pending.extend(returns.get(&location).into_iter().flatten().map(|&to| (to, context.clone())));
            for (id, edge) in program.outgoing(location) {
                match &edge.op {
                    Op::Call(call) if !call.is_spawn => {
                        let callee = &program.functions[call.callee];
                        returns.entry(callee.exit).or_default().insert(edge.to);
                        pending.extend(contexts.get(&callee.exit).map(|returning| (edge.to, returning.clone())));
                        pending.push((callee.entry, context.clone()));
                    }
                    _ => pending.push((edge.to, self.after(id, context.clone()))),
                }
            }
        }
        contexts
    }

    fn after(&self, edge: EdgeId, mut context: Context) -> Context {
        let kind_of = |spawn| self.spawns.binary_search(&spawn).ok().map(|position| position + 1);
        match &self.program.edges[edge].op {
            Op::Call(_) => kind_of(edge).into_iter().for_each(|kind| context.running.union_with(&self.families[kind])),
            Op::Thread(ThreadOp::Begin(section)) => context.sections.push(*section),
            Op::Thread(ThreadOp::End) => drop(context.sections.pop()),
            Op::Thread(ThreadOp::Lock { address, is_shared }) => {
                context.locks.extend(self.only_lock(address).map(|(site, offset)| (site, offset, *is_shared)));
            }
            Op::Thread(ThreadOp::Unlock { address }) => {
                let released = self.targets.touched(address, Some(1));
                context.locks.retain(|&(site, offset, _)| {
                    !released
                        .iter()
                        .any(|(own, bytes)| *own == site && bytes.exact().is_none_or(|exact| exact.0 == offset))
                });
            }
            Op::Thread(ThreadOp::Await { event: Event::Ended(number), .. }) => {
                let only = self.targets.spawn_of(number).filter(|spawn| !self.repeated.contains(spawn));
                only.and_then(kind_of).into_iter().for_each(|kind| context.running.remove(kind));
            }
            _ => {}
        }
        context
    }

    fn only_lock(&self, address: &Expr) -> Option<(SiteId, u64)> {
        let [(site, bytes)] = self.targets.touched(address, Some(1))[..] else { return None };
        Some((site, bytes.exact()?.0)).filter(|_| !self.crowded.contains(&site))
    }
}
