//! What a value may stand for, by inclusion (Andersen, 1994): objects, each with a congruence for the offset, and threads.
//!
//! As in `regions.rs`, an integer leads only to an object whose address the program converts somewhere.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::kernel::facts::offsets::Congruence;
use crate::kernel::program::scalar::{gcd, sign_extend};
use crate::kernel::program::{Choice, EdgeId, Expr, ExprKind, Op, Program, SiteId, Storage, Ty, VarId, flows};
use crate::task::Machine;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Object(SiteId),
    /// The number of a thread that this edge has spawned.
    Thread(EdgeId),
    /// Any other number but a literal 0.
    Number,
}

type Set = BTreeMap<Target, Option<Congruence>>;

/// Some bytes of an object. Without a size, they may be all.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bytes {
    start: Congruence,
    size: Option<u64>,
}

pub(crate) struct Targets {
    machine: Machine,
    variables: IndexVec<VarId, Set>,
    stored: IndexVec<SiteId, BTreeMap<Bytes, Set>>,
    /// The sites whose addresses become integers.
    exposed: BTreeSet<SiteId>,
    /// The variables that a spawn takes its thread's number from. The library uses them for nothing else.
    numbers: FxHashSet<VarId>,
}

impl Bytes {
    const ALL: Self = Self { start: Congruence::ANY, size: None };

    pub fn overlaps(self, other: Self) -> bool {
        let Some((own, others)) = self.size.zip(other.size) else { return true };
        let (stride, distance) = (gcd(self.start.stride, other.start.stride), other.start.residue - self.start.residue);
        let ahead = distance.checked_rem_euclid(stride).unwrap_or(distance);
        [ahead, ahead - stride].into_iter().any(|distance| -i128::from(others) < distance && distance < own.into())
    }

    /// Each offset that they may have in an object of this size, with their own size. None if that is not known.
    pub fn within(self, whole: u64) -> impl Iterator<Item = (u64, u64)> {
        let Congruence { stride, residue } = self.start;
        let offsets = std::iter::successors(Some(residue), move |offset| (stride > 0).then_some(offset + stride));
        offsets.map_while(move |offset| {
            u64::try_from(offset).ok().zip(self.size).filter(|&(offset, size)| offset.saturating_add(size) <= whole)
        })
    }

    /// The offset and the size, if both are known.
    pub fn exact(self) -> Option<(u64, u64)> {
        u64::try_from(self.start.residue).ok().filter(|_| self.start.stride == 0).zip(self.size)
    }
}

impl Targets {
    pub fn of(program: &Program) -> Self {
        let (variables, stored) =
            (index_vec![Set::new(); program.variables.len()], index_vec![BTreeMap::new(); program.sites.len()]);
        let mut this = Self {
            machine: program.machine,
            variables,
            stored,
            exposed: BTreeSet::new(),
            numbers: FxHashSet::default(),
        };
        for (id, edge) in program.edges.iter_enumerated() {
            if let Op::Call(call) = &edge.op
                && call.is_spawn
                && let ExprKind::Var(number) = call.arguments[0].kind
            {
                this.numbers.insert(number);
                this.variables[number].insert(Target::Thread(id), None);
            }
        }
        while program.edges.iter().filter(|edge| this.note(program, &edge.op)).count() > 0 {}
        this
    }

    /// The bytes that an access of this size may touch.
    pub fn touched(&self, address: &Expr, size: Option<u64>) -> Vec<(SiteId, Bytes)> {
        let object = |(target, start)| match (target, start) {
            (Target::Object(site), Some(start)) => Some((site, Bytes { start, size })),
            _ => None,
        };
        self.of_value(address).into_iter().filter_map(object).collect()
    }

    /// The edge that has spawned the thread with this number, if it can be only one.
    pub fn spawn_of(&self, number: &Expr) -> Option<EdgeId> {
        let targets: Vec<_> = self.of_value(number).into_keys().collect();
        if let [Target::Thread(spawn)] = targets[..] { Some(spawn) } else { None }
    }

    /// The sites whose objects a thread other than their maker may come to.
    pub fn escaping(&self, program: &Program) -> FxHashSet<SiteId> {
        let is_static = |&site: &SiteId| matches!(program.sites[site].storage, Storage::Static { .. });
        let mut pending: Vec<_> =
            program.sites.indices().filter(is_static).chain(self.exposed.iter().copied()).collect();
        for edge in &program.edges {
            if let Op::Call(call) = &edge.op
                && call.is_spawn
            {
                pending.extend(
                    call.arguments.iter().flat_map(|argument| self.touched(argument, None)).map(|touched| touched.0),
                );
            }
        }
        let mut found = FxHashSet::default();
        while let Some(site) = pending.pop() {
            if found.insert(site) {
                pending.extend(self.stored[site].values().flat_map(objects));
            }
        }
        found
    }

    fn of_value(&self, value: &Expr) -> Set {
        let from_integer = || self.exposed.iter().map(|&site| (Target::Object(site), Some(Congruence::ANY)));
        match &value.kind {
            ExprKind::Var(variable) => self.variables[*variable].clone(),
            ExprKind::Address(site) => Set::from([(Target::Object(*site), Some(Congruence::ZERO))]),
            ExprKind::Load(address) => {
                let mut found = self.held(address, Some(value.ty.bytes(self.machine)));
                found.retain(|target, _| matches!(target, Target::Object(_)) == (value.ty == Ty::Pointer));
                found.extend(from_integer().filter(|_| value.ty == Ty::Pointer));
                found
            }
            ExprKind::Cast(operand) if (operand.ty == Ty::Pointer) == (value.ty == Ty::Pointer) => {
                self.of_value(operand)
            }
            ExprKind::Cast(_) if value.ty == Ty::Pointer => from_integer().collect(),
            ExprKind::Offset { pointer, index, scale } => {
                let step = match (index.integer(), index.ty) {
                    (Some(count), Ty::Int { bits, .. }) => {
                        Congruence::new(0, sign_extend(count, bits) * i128::from(*scale))
                    }
                    _ => Congruence::new((*scale).into(), 0),
                };
                self.of_value(pointer)
                    .into_iter()
                    .map(|(target, start)| (target, start.map(|start| start.plus(step))))
                    .collect()
            }
            ExprKind::Const(bits) if *bits == 0 || value.ty == Ty::Pointer => Set::new(),
            _ => Set::from([(Target::Number, None)]),
        }
    }

    fn held(&self, address: &Expr, size: Option<u64>) -> Set {
        let mut found = Set::new();
        for (site, bytes) in self.touched(address, size) {
            for (_, held) in self.stored[site].iter().filter(|(stored, _)| stored.overlaps(bytes)) {
                include(&mut found, held);
            }
        }
        found
    }

    /// Propagates across one operation, and says whether that added anything.
    fn note(&mut self, program: &Program, op: &Op) -> bool {
        let (mut changed, exposed) = (false, self.exposed.len());
        for expr in op.expressions() {
            expr.walk(&mut |part| {
                let converted = match &part.kind {
                    _ if part.ty == Ty::Pointer => return,
                    ExprKind::Cast(operand) if operand.ty == Ty::Pointer => self.of_value(operand),
                    ExprKind::Load(address) => self.held(address, Some(part.ty.bytes(program.machine))),
                    _ => return,
                };
                self.exposed.extend(objects(&converted));
            });
        }
        let mut assign = |this: &mut Self, target: VarId, value: Set| {
            changed |= !this.numbers.contains(&target) && include(&mut this.variables[target], &value);
        };
        flows(program, op, |target, value| {
            let value = self.of_value(value);
            assign(self, target, value);
        });
        let any_number = || Set::from([(Target::Number, None)]);
        let (written, value) = match op {
            Op::Allocate { target, site, .. } => {
                assign(self, *target, Set::from([(Target::Object(*site), Some(Congruence::ZERO))]));
                Default::default()
            }
            Op::Havoc { target, choice } if *choice != Choice::Uninitialised => {
                let objects = self.exposed.iter().map(|&site| (Target::Object(site), Some(Congruence::ANY)));
                let value = if program.variables[*target].ty == Ty::Pointer { objects.collect() } else { any_number() };
                assign(self, *target, value);
                Default::default()
            }
            Op::Store { address, value } => {
                (self.touched(address, Some(value.ty.bytes(program.machine))), self.of_value(value))
            }
            Op::Copy { destination, source, size } => {
                let size = size.integer().map(|size| size as u64);
                (self.touched(destination, size), self.held(source, size))
            }
            Op::Fill { destination, byte, .. } if byte.as_ref().and_then(Expr::integer) != Some(0) => {
                (self.touched(destination, None), any_number())
            }
            _ => Default::default(),
        };
        for (site, bytes) in written.into_iter().filter(|_| !value.is_empty()) {
            let bytes = if bytes.size.is_some() { bytes } else { Bytes::ALL };
            changed |= include(self.stored[site].entry(bytes).or_default(), &value);
        }
        changed || self.exposed.len() > exposed
    }
}

fn objects(set: &Set) -> impl Iterator<Item = SiteId> {
    set.keys().filter_map(|target| if let Target::Object(site) = target { Some(*site) } else { None })
}

fn include(set: &mut Set, more: &Set) -> bool {
    let earlier = set.len();
    let widened =
        more.iter().filter(|&(&target, &start)| Congruence::widen(set.entry(target).or_default(), start)).count();
    widened > 0 || set.len() > earlier
}
