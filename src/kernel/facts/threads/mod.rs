//! Which accesses may conflict with those of another thread, by locksets (Savage et al., 1997) and by spawns and joins.
//!
//! **Claim.** If two threads can be about to make conflicting accesses at once, each is a rival of the other here.
//!
//! **Assumptions.** Those of `regions.rs`; only the holder of a lock unlocks it; and what is joined is a thread.

mod contexts;
mod targets;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use contexts::{Context, Contexts};
pub(crate) use targets::{Bytes, Targets};

use crate::kernel::program::{Expr, ExprKind, LocId, Mark, Op, Program, Section, SiteId, build};

/// A read or a write of memory.
#[derive(Clone)]
pub(crate) struct Access {
    pub address: Expr,
    /// `None` for the end of an object's life.
    pub size: Option<Expr>,
    pub is_write: bool,
}

/// An access as the analysis sees it, for one site and one kind of thread.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Touch {
    pub bytes: Bytes,
    pub is_write: bool,
    pub ends_life: bool,
    pub context: Context,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contention {
    None,
    /// The access may conflict with another, but then both are atomic.
    Atomic,
    Racy,
}

pub(crate) struct Sharing {
    pub targets: Targets,
    pub contexts: Contexts,
    /// For each site that more than one thread can come to.
    pub touches: FxHashMap<SiteId, IndexSet<Touch, FxBuildHasher>>,
}

impl Access {
    pub fn of_load(program: &Program, expr: &Expr) -> Option<Self> {
        let ExprKind::Load(address) = &expr.kind else { return None };
        Some(Self::of_bytes(program, address, expr.ty.bytes(program.machine), false))
    }

    /// Those of the operation itself, without the loads in its expressions.
    pub fn of_op(program: &Program, op: &Op) -> Vec<Self> {
        let access = |address: &Expr, size: Option<&Expr>, is_write| Self {
            address: address.clone(),
            size: size.cloned(),
            is_write,
        };
        match op {
            Op::Store { address, value } => {
                vec![Self::of_bytes(program, address, value.ty.bytes(program.machine), true)]
            }
            Op::Mark(Mark::Access { address, size, is_write }) => {
                vec![Self::of_bytes(program, address, *size, *is_write)]
            }
            Op::Copy { destination, source, size } => {
                vec![access(source, Some(size), false), access(destination, Some(size), true)]
            }
            Op::Fill { destination, size, .. } => vec![access(destination, Some(size), true)],
            Op::Mark(Mark::OutputBytes { block, size }) => vec![access(block, Some(size), false)],
            Op::Free { pointer } => vec![access(pointer, None, true)],
            Op::Release { pointer } => vec![access(&build::read(program, *pointer), None, true)],
            _ => Vec::new(),
        }
    }

    fn of_bytes(program: &Program, address: &Expr, size: u64, is_write: bool) -> Self {
        Self { address: address.clone(), size: Some(build::Target(program.machine).size(size)), is_write }
    }
}

impl Sharing {
    pub fn of(program: &Program) -> Self {
        let targets = Targets::of(program);
        let (contexts, escaping) = (Contexts::of(program, &targets), targets.escaping(program));
        let mut this = Self { targets, contexts, touches: FxHashMap::default() };
        for edge in &program.edges {
            let mut accesses = Access::of_op(program, &edge.op);
            accesses.retain(|_| !(matches!(edge.op, Op::Release { .. }) && ends_the_run(program, edge.to)));
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| accesses.extend(Access::of_load(program, part)));
            }
            for access in accesses {
                for (site, bytes) in this.touched(&access).into_iter().filter(|(site, _)| escaping.contains(site)) {
                    this.touches.entry(site).or_default().extend(this.contexts.at(edge.from).iter().map(|context| {
                        Touch {
                            bytes,
                            is_write: access.is_write,
                            ends_life: access.size.is_none(),
                            context: context.clone(),
                        }
                    }));
                }
            }
        }
        this
    }

    pub fn touched(&self, access: &Access) -> Vec<(SiteId, Bytes)> {
        self.targets.touched(&access.address, access.size.as_ref().and_then(Expr::integer).map(|size| size as u64))
    }

    /// Whether another thread may make the touch while one is in this context.
    pub fn may_intervene(&self, touch: &Touch, context: &Context) -> bool {
        self.contexts.are_concurrent(context, &touch.context) && !context.shares_a_lock_with(&touch.context)
    }

    pub fn contention(&self, location: LocId, access: &Access) -> Contention {
        let commutes = |context: &Context| context.sections.contains(&Section::Commuting);
        let mut worst = Contention::None;
        for (site, bytes) in self.touched(access) {
            let others = self.touches.get(&site).into_iter().flatten();
            for other in others.filter(|other| (access.is_write || other.is_write) && other.bytes.overlaps(bytes)) {
                for own in self.contexts.at(location).iter().filter(|own| self.may_intervene(other, own)) {
                    worst = worst.max(match [own, &other.context] {
                        both if both.into_iter().all(commutes) => Contention::None,
                        both if both.into_iter().all(|context| !context.sections.is_empty()) => Contention::Atomic,
                        _ => Contention::Racy,
                    });
                }
            }
        }
        worst
    }
}

/// Whether the entry function does nothing more from here but end its locals. Its return ends all threads, so none of
/// them sees that.
pub(crate) fn ends_the_run(program: &Program, mut location: LocId) -> bool {
    let function = program.locations[location].function;
    while let Some((_, edge)) =
        program.outgoing(location).next().filter(|(_, edge)| matches!(edge.op, Op::Release { .. } | Op::Mark(_)))
    {
        location = edge.to;
    }
    let mut calls = program.edges.iter().filter(|edge| matches!(&edge.op, Op::Call(call) if call.callee == function));
    location == program.functions[function].exit
        && program.functions[function].name == "main"
        && calls.all(|call| program.locations[call.from].function == program.start)
}
