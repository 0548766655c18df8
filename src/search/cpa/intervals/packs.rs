//! Packs (Blanchet et al., 2003): the values that are computed from one another or compared. Only those are related in
//! pairs, and a value is widened only to the constants that it is compared with.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::kernel::facts::{ClassId, RegionId, Regions};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Program, SiteId, Ty, UnaryOp, flows};

/// The number of a variable, then of a region's cells, and then of the sizes of a class's objects.
pub(super) type Member = usize;

pub(super) struct Packs<'a> {
    program: &'a Program,
    regions: &'a Regions,
    sizes: FxHashMap<ClassId, Member>,
    sets: UnionFind<Member>,
    /// For each member, those that its values are computed from.
    sources: FxHashMap<Member, Vec<Member>>,
    /// The members whose values may get into a sum, an address or an ordering. Others are only copied and told apart.
    numeric: FixedBitSet,
    /// The constants that each member is compared with, and those for each pack.
    thresholds: [FxHashMap<usize, BTreeSet<i128>>; 2],
    /// With how many constants each pack is compared for equality.
    cases: FxHashMap<usize, usize>,
    /// The regions that the program loads from.
    pub loaded: FixedBitSet,
}

/// A comparison of a member with a constant, and whether it is for equality.
type Test = (Member, i128, bool);

impl<'a> Packs<'a> {
    pub fn of(program: &'a Program, regions: &'a Regions) -> Self {
        let first_size = program.variables.len() + regions.all.len();
        let sizes =
            program.sites.indices().map(|site| (regions.class_of_site(site), first_size + site.index())).collect();
        let count = first_size + program.sites.len();
        let [mut numeric, loaded] = [count, regions.all.len()].map(FixedBitSet::with_capacity);
        numeric.insert_range(first_size..);
        let ((sources, thresholds, cases), sets) = (Default::default(), UnionFind::new(count));
        let mut this = Self { program, regions, sizes, sets, sources, numeric, thresholds, cases, loaded };
        let mut tests = Vec::new();
        for op in program.edges.iter().map(|edge| &edge.op) {
            flows(program, op, |target, value| this.note_flow(Some(target.index()), value));
            match op {
                Op::Store { address, value } => this.note_flow(this.member_at(address, value.ty), value),
                Op::Allocate { site, size, .. } => this.note_flow(Some(this.size(*site)), size),
                Op::Copy { size, .. } | Op::Fill { size, .. } => this.numeric.extend(this.leaves(size)),
                _ => {}
            }
            op.expressions().into_iter().for_each(|expr| expr.walk(&mut |part| this.note_operator(part, &mut tests)));
        }
        let mut pending = this.numeric.ones().collect_vec();
        while let Some(member) = pending.pop() {
            pending
                .extend(this.sources.get(&member).into_iter().flatten().filter(|&&source| !this.numeric.put(source)));
        }
        for &(member, constant, _) in &tests {
            for (thresholds, key) in this.thresholds.iter_mut().zip([member, this.sets.find(member)]) {
                thresholds.entry(key).or_default().extend(constant - 1..=constant + 1);
            }
        }
        for (pack, _, is_equality) in tests.into_iter().map(|(member, a, b)| (this.sets.find(member), a, b)).unique() {
            *this.cases.entry(pack).or_default() += usize::from(is_equality);
        }
        this
    }

    pub fn cells(&self, region: RegionId) -> Member {
        self.program.variables.len() + region.index()
    }

    pub fn size(&self, site: SiteId) -> Member {
        self.sizes[&self.regions.class_of_site(site)]
    }

    /// `None` if the member is related to nothing.
    pub fn pack(&self, member: Member) -> Option<usize> {
        self.numeric[member].then(|| self.sets.find(member))
    }

    /// The constants that the member, or else any in its pack, is compared with.
    pub fn thresholds(&self, member: Member, of_pack: bool) -> impl Iterator<Item = i128> {
        let key = if of_pack { self.sets.find(member) } else { member };
        self.thresholds[usize::from(of_pack)].get(&key).into_iter().flatten().copied()
    }

    /// `None` if its pack is compared with no constant at all.
    pub fn cases(&self, member: Member) -> Option<usize> {
        self.cases.get(&self.sets.find(member)).copied()
    }

    fn member_at(&self, address: &Expr, ty: Ty) -> Option<Member> {
        Some(self.cells(self.regions.accessed_by(address, ty.bytes(self.program.machine))?))
    }

    fn note_flow(&mut self, target: Option<Member>, value: &Expr) {
        let Some(target) = target else { return };
        let leaves = self.leaves(value);
        leaves.iter().for_each(|&leaf| _ = self.sets.union(target, leaf));
        self.sources.entry(target).or_default().extend(leaves);
        self.numeric.extend((value.ty == Ty::Pointer).then_some(target));
    }

    fn note_operator(&mut self, expr: &Expr, tests: &mut Vec<Test>) {
        match &expr.kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let (leaves, is_equality) = (
                    [self.leaves(left), self.leaves(right)].concat(),
                    matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
                );
                leaves.iter().for_each(|&leaf| _ = self.sets.union(leaves[0], leaf));
                let constant = left
                    .integer()
                    .or(right.integer())
                    .map(|bits| sign_extend(bits, left.ty.bits(self.program.machine).max(32)));
                tests.extend(
                    constant
                        .into_iter()
                        .cartesian_product(&leaves)
                        .map(|(constant, &leaf)| (leaf, constant, is_equality)),
                );
                self.numeric.extend(leaves.into_iter().filter(|_| constant.is_none() || !is_equality));
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..) | ExprKind::Offset { .. } => {
                self.numeric.extend(self.leaves(expr))
            }
            ExprKind::Load(address) => {
                self.loaded.extend(
                    self.regions.accessed_by(address, expr.ty.bytes(self.program.machine)).map(RegionId::index),
                );
            }
            _ => {}
        }
    }

    /// The members that a value is nearly linear in.
    fn leaves(&self, value: &Expr) -> Vec<Member> {
        let (mut leaves, mut pending) = (Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            match &value.kind {
                ExprKind::Var(variable) => leaves.push(variable.index()),
                ExprKind::Load(address) => leaves.extend(self.member_at(address, value.ty)),
                ExprKind::Unary(UnaryOp::ObjectSize, pointer) => {
                    leaves.extend(self.regions.class_of(pointer).and_then(|class| self.sizes.get(&class)))
                }
                ExprKind::Unary(op, operand) if operand.ty == Ty::Pointer && *op != UnaryOp::ObjectOffset => {}
                ExprKind::Binary(op, ..) if op.is_predicate() || *op == BinaryOp::Xor => {}
                _ => pending.extend(value.operands()),
            }
        }
        leaves
    }
}
