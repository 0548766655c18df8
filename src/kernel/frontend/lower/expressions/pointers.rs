//! Making pointers and following them, with marks of what C requires of that.

use crate::kernel::frontend::constant;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::{Argument, CallSite, Value};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, ExprKind as Kind};
use crate::kernel::frontend::types::{Length, Type, TypeKind};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Expr, Mark, Op, Ty};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// The address of `*pointer`, which is about to be accessed.
    pub(super) fn dereference(&mut self, place: &'t tree::Expr, pointer: &'t tree::Expr) -> Expr {
        if !self.is_checked(place.at) {
            return self.scalar(pointer);
        } else if let Some((array, index)) = place.element_of() {
            return self.element(array, index, pointer, place.at);
        }
        let (address, alignment) = (self.passing_pointer(pointer), self.tree.types.alignment(&place.ty));
        if alignment > 1 && place.ty.signature().is_none() {
            self.mark(Mark::Aligned { pointer: address.clone(), alignment }, place.at);
        }
        address
    }

    /// Checks that the pointer is aligned and not null, which C requires even to take a member's address. A constant
    /// pointer is exempt, because `offsetof` is written with one.
    pub(super) fn require_struct(&mut self, address: &Expr, whole: &tree::Expr) {
        if !self.is_checked(whole.at) || whole.element_of().is_some() || build::bits_of(address).is_some() {
            return;
        }
        let alignment = self.tree.types.alignment(&whole.ty);
        if alignment > 1 {
            self.mark(Mark::Aligned { pointer: address.clone(), alignment }, whole.at);
        }
        self.require(
            Label::ValidDeref,
            "a member is accessed through a null pointer",
            build::not(build::is_nonzero(address.clone())),
            whole.at,
        );
    }

    /// An element is as aligned as its array, even in a packed struct.
    fn element(
        &mut self,
        array: &'t tree::Expr,
        index: Option<&'t tree::Expr>,
        pointer: &'t tree::Expr,
        at: Extent,
    ) -> Expr {
        let start = |this: &mut Self, _| {
            let place = this.locate(array, true);
            this.address(place, at)
        };
        let (Some(index), Kind::Offset { pointer: decayed, scale, .. }) = (index, &pointer.kind) else {
            return start(self, pointer);
        };
        let (start, index) = self.in_order(decayed, index, start);
        if let Some(size) = self.inner_size(array) {
            let length = if *scale > 1 { build::with(BinaryOp::Divide, size, (*scale).into()) } else { size };
            let is_within = build::binary(BinaryOp::Less, build::cast(length.ty, index.clone()), length.clone());
            if build::bits_of(&is_within) != Some(1) {
                self.mark(Mark::Index { array: start.clone(), index: index.clone(), length }, at);
            }
        }
        self.target.offset(start, index, *scale)
    }

    /// The size of a member array or a row. A trailing member with one element or none takes up the rest of its object.
    fn inner_size(&mut self, array: &tree::Expr) -> Option<Expr> {
        let is_inner = match (&array.kind, &array.ty.kind) {
            (Kind::Member(whole, field), TypeKind::Array(_, Length::Fixed(1))) => {
                let fields = &self.tree.types.layout(&whole.ty)?.fields;
                fields.iter().any(|other| other.offset > field.offset)
            }
            (kind, _) => matches!(kind, Kind::Member(..) | Kind::Deref(_)),
        };
        self.current_size(&array.ty).filter(|size| is_inner && build::bits_of(size) != Some(0))
    }

    fn current_size(&mut self, ty: &Type) -> Option<Expr> {
        let (element, length) = match (self.tree.types.size(ty), &ty.kind) {
            (Some(size), _) => return Some(self.target.size(size)),
            (None, TypeKind::Array(element, Length::Fixed(length))) => (element, self.target.size(*length)),
            (None, TypeKind::Array(element, Length::Variable(length))) => {
                let place = self.home(*length);
                (element, self.read(&place, self.target.size_type()))
            }
            _ => return None,
        };
        Some(build::binary(BinaryOp::Multiply, length, self.current_size(element)?))
    }

    /// A pointer whose last arithmetic needs no check of its own, since an access follows at once.
    fn passing_pointer(&mut self, pointer: &'t tree::Expr) -> Expr {
        match &pointer.kind {
            Kind::Convert(operand) if operand.ty.pointee().is_some() && !points_to_record(pointer) => {
                self.passing_pointer(operand)
            }
            Kind::Offset { pointer, index, scale } => {
                let (pointer, index) = self.in_order(pointer, index, Self::passing_pointer);
                self.target.offset(pointer, index, *scale)
            }
            Kind::Update { .. } => self.update(pointer, true, Self::passing_pointer),
            _ => self.scalar(pointer),
        }
    }

    pub(super) fn pointer_arithmetic(
        &mut self,
        pointer: &'t tree::Expr,
        index: &'t tree::Expr,
        scale: u64,
        at: Extent,
    ) -> Expr {
        // Programs write `&matrix[0][0]` to point to the whole matrix, so it does not get the bounds of the first row.
        let is_whole = index.is_zero() && pointer.decayed_array().is_some_and(is_first);
        let (pointer, index) = self.in_order(pointer, index, if is_whole { Self::whole_row } else { Self::scalar });
        // Arithmetic on a constant is how programs find offsets and registers.
        if self.is_checked(at) && build::bits_of(&pointer).is_none() && build::bits_of(&index) != Some(0) {
            self.mark(Mark::Arithmetic(build::offset(&pointer, &index, scale)), at);
        }
        self.target.offset(pointer, index, scale)
    }

    /// The value of `&lvalue`, or of an array that decays.
    pub(super) fn address_value(&mut self, value: &'t tree::Expr, lvalue: &'t tree::Expr) -> Expr {
        let place = self.locate(lvalue, false);
        let address = self.address(place, value.at);
        let is_bounded =
            self.is_checked(value.at) && value.decayed_array().is_some() && build::bits_of(&address).is_none();
        match is_bounded.then(|| self.inner_size(lvalue)).flatten() {
            Some(size) => self.with_bounds(address, size, value.at),
            None => address,
        }
    }

    /// A pointer that may be a row's, without the row's bounds.
    fn whole_row(&mut self, pointer: &'t tree::Expr) -> Expr {
        match pointer.decayed_array().map(|array| &array.kind) {
            Some(Kind::Deref(row)) => self.whole_row(row),
            _ if let Kind::Offset { pointer, index, .. } = &pointer.kind
                && index.is_zero() =>
            {
                self.whole_row(pointer)
            }
            _ => self.scalar(pointer),
        }
    }

    /// A conversion between pointers. One to a struct may be `container_of`, which leaves the bounds of a member and, for
    /// the head of a list, those of the object. One to `void` may make a row stand for the bytes of its matrix.
    pub(super) fn converted_pointer(&mut self, value: &'t tree::Expr, operand: &'t tree::Expr) -> Expr {
        if !self.is_checked(value.at) {
            self.scalar(operand)
        } else if points_to_record(value) && !matches!(operand.uncast().kind, Kind::Call(_)) {
            let pointer = self.passing_pointer(operand);
            if build::bits_of(&pointer).is_some() {
                pointer
            } else {
                self.with_bounds(pointer, self.target.size(0), value.at)
            }
        } else if value.ty.pointee().is_some_and(Type::is_void) && !self.is_one_row(operand) {
            self.whole_row(operand)
        } else {
            self.scalar(operand)
        }
    }

    /// The first row may stand for its matrix. A block that starts at another lies within it, or consists of whole rows.
    pub(in crate::kernel::frontend::lower) fn require_whole_rows(&mut self, site: &CallSite<'t>) {
        let Some(Argument { value: Value::Scalar(size), .. }) = site.arguments.last() else { return };
        if !self.is_checked(site.at) || !matches!(size.ty, Ty::Int { .. }) {
            return;
        }
        let size = build::cast(self.target.size_type(), size.clone());
        for argument in &site.arguments {
            let row = argument
                .source
                .and_then(|source| source.uncast().decayed_array())
                .filter(|row| row.element_of().is_some() && !is_first(row));
            let Some(length) = row.and_then(|row| self.tree.types.size(&row.ty)).filter(|&length| length > 0) else {
                continue;
            };
            let is_longer = build::binary(BinaryOp::Greater, size.clone(), self.target.size(length));
            let is_ragged = build::is_nonzero(build::with(BinaryOp::Remainder, size.clone(), length.into()));
            let what = format!("a block runs past a row of {length} bytes, and ends within another");
            self.require(Label::ValidDeref, what, build::binary(BinaryOp::And, is_longer, is_ragged), site.at);
        }
    }

    /// Whether a pointer to a row of a character matrix keeps that row's bounds. It does, unless an argument of the
    /// current call counts in whole rows.
    fn is_one_row(&self, pointer: &tree::Expr) -> bool {
        let row = pointer
            .decayed_array()
            .map(|row| &row.ty)
            .filter(|row| row.element().is_some_and(|element| self.size_of(element) == 1));
        let size = row.and_then(|row| self.tree.types.size(row)).filter(|&size| size > 0);
        size.is_some_and(|size| !self.frame.arguments.iter().any(|argument| self.counts_rows(argument, size)))
    }

    /// Whether the count may be a number of bytes that spans several rows of this size.
    fn counts_rows(&self, count: &tree::Expr, size: u64) -> bool {
        match constant::evaluate(count, self.program.machine) {
            _ if count.ty.integer().is_none() => false,
            Some(bytes) => bytes > 0 && bytes % u128::from(size) == 0,
            None => {
                matches!(count.kind, Kind::Binary(BinaryOp::Multiply, ..))
                    || count.operands().into_iter().any(|part| self.counts_rows(part, size))
            }
        }
    }

    fn with_bounds(&mut self, value: Expr, size: Expr, at: Extent) -> Expr {
        let pointer = self.temporary(Ty::Pointer);
        self.emit(Op::Assign { target: pointer, value }, at);
        self.mark(Mark::Bounds { pointer, size }, at);
        self.variable(pointer)
    }
}

fn is_first(row: &tree::Expr) -> bool {
    row.element_of().is_some_and(|(_, index)| index.is_none_or(tree::Expr::is_zero))
}

fn points_to_record(pointer: &tree::Expr) -> bool {
    pointer.ty.pointee().is_some_and(Type::is_record)
}
