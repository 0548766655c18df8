//! Splits memory into regions that no access crosses, each with the widest cell that every access covers whole.
//!
//! **Claim.** On every run, a load or a store covers whole cells of the one region that [`Regions::accessed_by`] names.
//! A copy or a fill cuts no cell, and a copy moves each byte to the same place in a cell of the same region. So a map
//! of cells for each region holds all that the program can read.
//!
//! **Argument.** If a pointer has an object, that object's site is in the pointer's class (`points_to.rs`), and its
//! offset satisfies the pointer's congruence (`offsets.rs`). Each site is in one class, so different classes share no
//! byte. The period of a class divides the stride of each access, so modulo the period an access always covers the same
//! interval. Overlapping intervals are merged into one region, and if one wraps around, the whole period is one region.
//! The cell size divides each access's size and its distance from the region's start, and so too the distance of each
//! end of a copy or a fill. A copy unifies the classes of its operands, and the period divides the difference of their
//! offsets.
//!
//! A region in which pointers may be read or written in part, or as numbers, is [`Content::Mixed`]. Its pointers count
//! as converted to integers and back. That can merge classes, so the analysis repeats until no further class is mixed.
//!
//! **Assumptions.**
//!
//! - An access stays within its object. `valid-deref` checks that; without it, the result lists the assumption.
//! - Pointer arithmetic does not wrap around the address space, which would break a stride that is no power of two.
//!   `valid-deref` and `valid-pointer` check that, except under the competition's rules.
//! - An integer leads only to an object whose address the program converts somewhere. A constant leads to none, and
//!   neither do bytes that are uninitialised or that come from `memset`. An access through such a pointer fails
//!   `valid-deref`.
//!
//! The facts describe the edges as they were given, so they must be computed again after a pass has added accesses.

use std::collections::BTreeMap;
use std::ops::Range;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::offsets::{Congruence, Offsets};
use super::points_to::{ClassId, PointsTo};
use crate::kernel::program::scalar::gcd;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Program, SiteId, Ty, UnaryOp, VarId};

define_index_type! { pub(crate) struct RegionId = u32; }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Numbers,
    /// Each cell is one whole pointer.
    Pointers,
    /// Pointers are kept as their addresses.
    Mixed,
}

/// The bytes from `start` to `end` in each `period` of the objects of one class. With a period of 0 they occur once.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub class: ClassId,
    pub content: Content,
    /// Whether the program asks which of its bits are uninitialised.
    pub has_shadow: bool,
    start: i128,
    end: i128,
    period: i128,
    cell_size: i128,
}

pub(crate) struct Regions {
    points_to: PointsTo,
    offsets: Offsets,
    pub all: IndexVec<RegionId, Region>,
    by_class: FxHashMap<ClassId, Vec<RegionId>>,
}

/// How the program uses the objects of one class.
#[derive(Default)]
struct Usage {
    period: i128,
    /// For each load and store: the residue of its offset, its size, and whether its value is a pointer.
    accesses: Vec<(i128, i128, bool)>,
    /// Where copies and fills begin and end.
    cuts: FxHashSet<Congruence>,
    is_filled_arbitrarily: bool,
    has_shadow: bool,
}

impl Region {
    pub fn cell_size(&self) -> u64 {
        self.cell_size as u64
    }

    pub fn period(&self) -> i128 {
        self.period
    }

    /// Its bytes in one period.
    pub fn first_bytes(&self) -> Range<i128> {
        self.start..self.end
    }

    /// How far the byte at this offset is into its cell, if it belongs to the region.
    pub fn place_in_cell(&self, offset: i128) -> Option<u64> {
        let distance = (offset - self.start).checked_rem_euclid(self.period).unwrap_or(offset - self.start);
        (0..self.end - self.start).contains(&distance).then(|| (distance % self.cell_size) as u64)
    }

    /// Shrinks the cells until no offset of the congruence lies inside one.
    fn cut(&mut self, cut: Congruence) {
        let stride = gcd(cut.stride, self.period);
        let first =
            (cut.residue - self.start - 1).checked_rem_euclid(stride).map_or(cut.residue - self.start, |rest| rest + 1);
        for distance in [first, first + stride] {
            if (1..self.end - self.start).contains(&distance) {
                self.cell_size = gcd(self.cell_size, distance);
            }
        }
    }
}

impl Regions {
    pub fn of(program: &Program) -> Self {
        let (mut points_to, mut mixed) = (PointsTo::of(program), FxHashSet::default());
        loop {
            let offsets = Offsets::of(program, &points_to, &mixed);
            let mut this = Self { points_to, offsets, all: IndexVec::new(), by_class: FxHashMap::default() };
            for (class, usage) in this.usage(program) {
                let regions = usage.regions(
                    class,
                    Ty::Pointer.bytes(program.machine).into(),
                    program.is_strict() || this.points_to.exposes_objects(),
                );
                this.by_class.insert(class, regions.into_iter().map(|region| this.all.push(region)).collect());
            }
            let found = this.all.iter().filter(|region| region.content == Content::Mixed).map(|region| region.class);
            let new: Vec<ClassId> = found.filter(|&class| mixed.insert(class)).collect();
            if new.is_empty() {
                return this;
            }
            points_to = this.points_to;
            new.into_iter().for_each(|class| points_to.mix(class));
        }
    }

    /// `None` if the pointer never has an object.
    pub fn class_of(&self, pointer: &Expr) -> Option<ClassId> {
        self.target(pointer).map(|(class, _)| class)
    }

    /// Whether the pointer is always the start of its object, if it has one.
    pub fn is_at_start(&self, pointer: &Expr) -> bool {
        self.target(pointer).is_none_or(|(_, offset)| offset == Congruence::ZERO)
    }

    /// Whether the pointer's offset is always a multiple of this, if it has an object.
    pub fn is_offset_multiple(&self, pointer: &Expr, of: u64) -> bool {
        self.target(pointer).is_none_or(|(_, offset)| gcd(offset.stride, offset.residue) % i128::from(of) == 0)
    }

    /// Whether the program may access a byte at one of these distances from the address.
    pub fn is_accessed(&self, address: &Expr, distances: Range<u64>) -> bool {
        let Some((class, offset)) = self.target(address) else { return false };
        self.in_class(class).iter().map(|&id| &self.all[id]).any(|region| {
            gcd(region.period, offset.stride) != region.period
                || distances
                    .clone()
                    .any(|distance| region.place_in_cell(offset.residue + i128::from(distance)).is_some())
        })
    }

    /// The class that the pointers which are stored at the address point to.
    pub fn class_of_content(&self, address: &Expr) -> Option<ClassId> {
        self.points_to.of_pointer(&Expr { ty: Ty::Pointer, kind: ExprKind::Load(Box::new(address.clone())) })
    }

    pub fn class_of_site(&self, site: SiteId) -> ClassId {
        self.points_to.of_site(site)
    }

    pub fn class_of_variable(&self, variable: VarId) -> ClassId {
        self.points_to.of_variable(variable)
    }

    pub fn in_class(&self, class: ClassId) -> &[RegionId] {
        self.by_class.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The region whose whole cells an access covers. Each load and store of the program has one, unless its pointer
    /// never has an object.
    pub fn accessed_by(&self, address: &Expr, size: u64) -> Option<RegionId> {
        let (class, offset) = self.target(address)?;
        self.in_class(class).iter().copied().find(|&id| {
            let region = &self.all[id];
            region.place_in_cell(offset.residue) == Some(0)
                && region.place_in_cell(offset.residue + i128::from(size) - 1) == Some(region.cell_size() - 1)
                && gcd(region.period, offset.stride) == region.period
        })
    }

    /// Whether an integer can lead to an object.
    pub fn exposes_objects(&self) -> bool {
        self.points_to.exposes_objects()
    }

    /// Whether the program makes pointers from numbers other than constants.
    pub fn converts_back(&self) -> bool {
        self.points_to.converts_back
    }

    /// Whether a run may depend on where objects lie: by a conversion, or by comparing or subtracting pointers.
    pub fn looks_at_addresses(&self, program: &Program) -> bool {
        let mut relates_pointers = false;
        for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
            expression.walk(&mut |part| {
                relates_pointers |= match &part.kind {
                    ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
                        program.is_strict() && self.class_of(left).and(self.class_of(right)).is_some()
                    }
                    ExprKind::Binary(_, left, _) => left.ty == Ty::Pointer,
                    kind => matches!(kind, ExprKind::Unary(UnaryOp::IsAligned(_), _)),
                };
            });
        }
        relates_pointers || self.exposes_objects()
    }

    fn target(&self, pointer: &Expr) -> Option<(ClassId, Congruence)> {
        self.points_to.of_pointer(pointer).zip(self.offsets.of_pointer(&self.points_to, pointer))
    }

    fn usage(&self, program: &Program) -> BTreeMap<ClassId, Usage> {
        let mut usages = BTreeMap::<ClassId, Usage>::new();
        for edge in &program.edges {
            let mut access = |address: &Expr, ty: Ty| {
                let Some((class, offset)) = self.target(address) else { return };
                let usage = usages.entry(class).or_default();
                usage.period = gcd(usage.period, offset.stride);
                usage.accesses.push((offset.residue, ty.bytes(program.machine).into(), ty == Ty::Pointer));
            };
            for expression in edge.op.expressions() {
                expression.walk(&mut |part| {
                    if let ExprKind::Load(address) = &part.kind {
                        access(address, part.ty);
                    }
                });
            }
            if let Op::Store { address, value } = &edge.op {
                access(address, value.ty);
            }
            for expression in edge.op.expressions() {
                expression.walk(&mut |part| {
                    if let ExprKind::Unary(UnaryOp::Shadow, address) = &part.kind
                        && let Some((class, _)) = self.target(address)
                    {
                        usages.entry(class).or_default().has_shadow = true;
                    }
                });
            }
            match &edge.op {
                Op::SetShadow { address, size, .. } => {
                    let Some((class, start)) = self.target(address) else { continue };
                    // A variable size from offset 0 is that of a whole new object. Its end needs no cut, because no
                    // valid access reads a cell that reaches past it.
                    let end = (start != Congruence::ZERO || size.integer().is_some())
                        .then(|| start.plus(self.offsets.of_integer(size)));
                    usages.entry(class).or_default().cuts.extend(end.into_iter().chain([start]));
                }
                Op::Copy { destination, size, .. } | Op::Fill { destination, size, .. } => {
                    let Some((class, start)) = self.target(destination) else { continue };
                    let usage = usages.entry(class).or_default();
                    usage.cuts.extend([start, start.plus(self.offsets.of_integer(size))]);
                    usage.is_filled_arbitrarily |= matches!(edge.op, Op::Fill { byte: None, .. });
                    if let Op::Copy { source, .. } = &edge.op
                        && let Some((_, from)) = self.target(source)
                    {
                        usage.period = [start.stride, from.stride, start.residue - from.residue]
                            .into_iter()
                            .fold(usage.period, gcd);
                    }
                }
                _ => {}
            }
        }
        usages
    }
}

impl Usage {
    fn regions(mut self, class: ClassId, pointer_size: i128, exposes_objects: bool) -> Vec<Region> {
        let (period, has_shadow) = (self.period, self.has_shadow);
        self.accesses.iter_mut().for_each(|(start, ..)| *start = start.checked_rem_euclid(period).unwrap_or(*start));
        self.accesses.sort_unstable();
        let wraps = period > 0 && self.accesses.iter().any(|&(start, size, _)| start + size > period);
        let mut regions: Vec<Region> = Vec::new();
        for &(start, size, is_pointer) in &self.accesses {
            let content = if is_pointer { Content::Pointers } else { Content::Numbers };
            match regions.last_mut().filter(|last| start < last.end) {
                Some(last) => {
                    last.cell_size = gcd(gcd(last.cell_size, size), start - last.start);
                    last.end = if wraps { last.end } else { last.end.max(start + size) };
                    last.content = if last.content == content { content } else { Content::Mixed };
                }
                None if wraps => {
                    regions.push(Region {
                        class,
                        content,
                        has_shadow,
                        start,
                        end: start + period,
                        period,
                        cell_size: gcd(size, period),
                    });
                }
                None => regions.push(Region {
                    class,
                    content,
                    has_shadow,
                    start,
                    end: start + size,
                    period,
                    cell_size: size,
                }),
            }
        }
        for region in &mut regions {
            self.cuts.iter().for_each(|&cut| region.cut(cut));
            let is_forged = self.is_filled_arbitrarily && exposes_objects;
            if region.content == Content::Pointers && (region.cell_size != pointer_size || is_forged) {
                region.content = Content::Mixed;
            }
        }
        regions
    }
}
