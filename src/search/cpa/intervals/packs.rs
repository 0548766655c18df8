//! Packs (Blanchet et al., 2003): the values that are computed from one another or compared. Only those are related in
//! pairs, and a value is widened only to the constants of its pack.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::kernel::facts::{ClassId, RegionId, Regions};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Program, SiteId, UnaryOp, VarId, flows};

/// The members are the variables, then the regions, and then the sizes of the objects of each class.
pub(super) struct Packs<'a> {
    program: &'a Program,
    regions: &'a Regions,
    sets: UnionFind<usize>,
    sizes: FxHashMap<ClassId, usize>,
    thresholds: FxHashMap<usize, BTreeSet<i128>>,
    /// With how many constants each pack is compared for equality.
    cases: FxHashMap<usize, usize>,
    /// The regions that the program loads from.
    pub loaded: FixedBitSet,
}

impl<'a> Packs<'a> {
    pub fn of(program: &'a Program, regions: &'a Regions) -> Self {
        let first_size = program.variables.len() + regions.all.len();
        let sizes =
            program.sites.indices().map(|site| (regions.class_of_site(site), first_size + site.index())).collect();
        let (sets, loaded) =
            (UnionFind::new(first_size + program.sites.len()), FixedBitSet::with_capacity(regions.all.len()));
        let mut this = Self {
            program,
            regions,
            sets,
            sizes,
            thresholds: FxHashMap::default(),
            cases: FxHashMap::default(),
            loaded,
        };
        let mut tests = Vec::new();
        for op in program.edges.iter().map(|edge| &edge.op) {
            flows(program, op, |target, value| _ = this.unite(Some(target.index()), [value]));
            match op {
                Op::Store { address, value } => _ = this.unite(this.member_at(address, value), [value]),
                Op::Allocate { site, size, .. } => {
                    _ = this.unite(this.sizes.get(&regions.class_of_site(*site)).copied(), [size])
                }
                _ => {}
            }
            for expr in op.expressions() {
                expr.walk(&mut |part| match &part.kind {
                    ExprKind::Binary(op, left, right) if op.is_comparison() => {
                        let member = this.unite(None, [&**left, right]);
                        let constants = [left, right].into_iter().filter_map(|side| {
                            side.integer().zip(member).map(|(bits, member)| {
                                (
                                    member,
                                    sign_extend(bits, side.ty.bits(program.machine).max(32)),
                                    matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
                                )
                            })
                        });
                        tests.extend(constants);
                    }
                    ExprKind::Load(address) => this.loaded.extend(this.region_at(address, part).map(RegionId::index)),
                    _ => {}
                });
            }
        }
        for (pack, constant, is_equality) in
            tests.into_iter().map(|(member, a, b)| (this.sets.find(member), a, b)).unique()
        {
            this.thresholds.entry(pack).or_default().extend(constant - 1..=constant + 1);
            *this.cases.entry(pack).or_default() += usize::from(is_equality);
        }
        this
    }

    pub fn of_variable(&self, variable: VarId) -> usize {
        self.sets.find(variable.index())
    }

    pub fn of_region(&self, region: RegionId) -> usize {
        self.sets.find(self.program.variables.len() + region.index())
    }

    pub fn of_size(&self, site: SiteId) -> usize {
        self.sets.find(self.sizes[&self.regions.class_of_site(site)])
    }

    pub fn thresholds(&self, pack: usize) -> impl Iterator<Item = i128> {
        self.thresholds.get(&pack).into_iter().flatten().copied()
    }

    /// `None` if it is compared with no constant at all.
    pub fn cases(&self, pack: usize) -> Option<usize> {
        self.cases.get(&pack).copied()
    }

    fn region_at(&self, address: &Expr, value: &Expr) -> Option<RegionId> {
        self.regions.accessed_by(address, value.ty.bytes(self.program.machine))
    }

    fn member_at(&self, address: &Expr, value: &Expr) -> Option<usize> {
        Some(self.program.variables.len() + self.region_at(address, value)?.index())
    }

    /// Puts all that the values are nearly linear in into one pack with the member, and gives a member of that pack.
    fn unite<'e>(&mut self, mut member: Option<usize>, values: impl IntoIterator<Item = &'e Expr>) -> Option<usize> {
        let mut pending = values.into_iter().collect_vec();
        while let Some(value) = pending.pop() {
            let own = match &value.kind {
                ExprKind::Var(variable) => Some(variable.index()),
                ExprKind::Load(address) => self.member_at(address, value),
                ExprKind::Unary(UnaryOp::ObjectSize, pointer) => {
                    self.regions.class_of(pointer).and_then(|class| self.sizes.get(&class).copied())
                }
                ExprKind::Unary(
                    UnaryOp::Shadow | UnaryOp::IsReadOnly | UnaryOp::IsHeapBlock | UnaryOp::IsAligned(_),
                    _,
                ) => None,
                ExprKind::Binary(op, ..) if op.is_predicate() || *op == BinaryOp::Xor => None,
                _ => {
                    pending.extend(value.operands());
                    None
                }
            };
            if let Some(own) = own {
                self.sets.union(*member.get_or_insert(own), own);
            }
        }
        member
    }
}
