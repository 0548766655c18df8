//! Lvalues: finding the place that an expression designates, and reading and writing it.

use smallvec::SmallVec;

use crate::kernel::frontend::constant;
use crate::kernel::frontend::layout::BitField;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Duration, ExprKind as Kind};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build::{self, BYTE, cast, unsigned, with};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Mark, Op, Role, Ty, VarId};

/// The least address of a device's register. A lower address is taken to come from a null pointer.
pub(super) const FIRST_REGISTER: u128 = 4096;

#[derive(Clone, Debug)]
pub(crate) enum Lvalue {
    /// One for each scalar of the type.
    Variables(SmallVec<[VarId; 1]>),
    Memory(Expr),
    Bits(Expr, BitField),
}

impl Lvalue {
    /// Stands in for a place that no run gets to.
    pub fn nowhere() -> Self {
        Self::Memory(build::literal(Ty::Pointer, 0))
    }

    pub fn map_address(self, map: impl FnOnce(Expr) -> Expr) -> Self {
        match self {
            Self::Variables(_) => self,
            Self::Memory(address) => Self::Memory(map(address)),
            Self::Bits(address, bits) => Self::Bits(map(address), bits),
        }
    }
}

impl<'t> Lowering<'t> {
    pub fn size_of(&self, ty: &Type) -> u64 {
        self.tree.types.size(ty).unwrap_or(0)
    }

    /// The place that an expression designates, or that holds its struct value.
    pub fn place(&mut self, expr: &'t tree::Expr) -> Lvalue {
        let place = self.locate(expr, true);
        match &expr.kind {
            Kind::Deref(_) | Kind::Member(..) => self.redirect_to_device(place, expr),
            _ => place,
        }
    }

    /// The lvalue that an expression designates. Unless it `is_accessed`, only its address is wanted.
    pub(super) fn locate(&mut self, expr: &'t tree::Expr, is_accessed: bool) -> Lvalue {
        match &expr.kind {
            Kind::Object(id) => {
                let object = &self.tree.objects[*id];
                if let Some(what) = &object.unsupported {
                    self.unsupported(what, expr.at);
                } else if object.is_weak && matches!(object.duration, Duration::External) {
                    self.unsupported(format!("`{}`, which is weak and not defined", object.name), expr.at);
                } else if !matches!(object.duration, Duration::Automatic) && self.static_size(*id).is_none() {
                    self.unsupported(format!("`{}`, which is not defined and has no known size", object.name), expr.at);
                }
                self.home(*id)
            }
            Kind::Routine(id) => {
                let routine = &self.tree.routines[self.tree.resolve(*id)];
                if routine.is_weak && routine.body.is_none() {
                    self.unsupported(
                        format!("the address of `{}`, which is weak and not defined", routine.name),
                        expr.at,
                    );
                }
                Lvalue::Memory(self.routine_address(*id))
            }
            Kind::Deref(pointer) if is_accessed => Lvalue::Memory(self.dereference(expr, pointer)),
            Kind::Deref(pointer) => Lvalue::Memory(self.scalar(pointer)),
            Kind::Member(whole, field) => {
                let place = self.locate(whole, is_accessed);
                if let (Lvalue::Memory(address), Kind::Deref(_), false) = (&place, &whole.kind, is_accessed) {
                    self.require_struct(address, whole);
                }
                if field.bits.is_some_and(|bits| bits.bytes() > 16) {
                    self.unsupported("a bit-field across more than 16 bytes", expr.at);
                    return Lvalue::nowhere();
                }
                self.part_of(place, &whole.ty, field.offset, &field.ty, field.bits)
            }
            Kind::Literal(object, initializer) => {
                self.initialize(*object, initializer, false, expr.at, Role::Plain);
                self.home(*object)
            }
            Kind::Read(lvalue) => {
                let place = self.place(lvalue);
                self.refresh_volatile_parts(&place, lvalue);
                if !self.is_atomic(lvalue) {
                    return place;
                }
                let copy = self.scratch(&lvalue.ty, lvalue.at);
                self.accessing(place, lvalue, |this, place| {
                    this.copy(&copy, place, &lvalue.ty, lvalue.at, Role::Plain)
                });
                copy
            }
            Kind::Assign { target, value } => self.assign(target, value, expr.at),
            Kind::Expansion(inner) => self.place(inner),
            Kind::Sequence(parts) => {
                let last = self.leading_effects(parts);
                self.place(last)
            }
            Kind::Call(call) => {
                let result = match call.buffer {
                    Some(buffer) => self.home(buffer),
                    None => self.temporaries(&expr.ty),
                };
                self.call(call, &expr.ty, Some(&result), Role::Plain);
                result
            }
            Kind::Conditional { .. } => self.conditional_place(expr),
            _ => {
                self.effects(expr);
                Lvalue::nowhere()
            }
        }
    }

    pub fn part_of(&self, whole: Lvalue, whole_type: &Type, offset: u64, ty: &Type, bits: Option<BitField>) -> Lvalue {
        match whole {
            Lvalue::Variables(variables) => {
                let range = offset..offset + self.size_of(ty);
                let leaves = self.tree.types.leaves(whole_type).unwrap_or_default();
                let within = leaves.iter().zip(variables).filter(|(leaf, _)| range.contains(&leaf.offset));
                Lvalue::Variables(within.map(|(_, variable)| variable).collect())
            }
            Lvalue::Memory(address) | Lvalue::Bits(address, _) => {
                let address = self.target.advance(address, offset);
                match bits {
                    Some(bits) => Lvalue::Bits(address, bits),
                    None => Lvalue::Memory(address),
                }
            }
        }
    }

    /// An object whose address is taken lives in memory, so only a part of a temporary struct can be without one.
    pub fn address(&mut self, place: Lvalue, at: Extent) -> Expr {
        if let Lvalue::Memory(address) = place {
            return address;
        }
        self.unsupported("the address of a temporary", at);
        build::literal(Ty::Pointer, 0)
    }

    pub fn read(&self, place: &Lvalue, ty: Ty) -> Expr {
        match place {
            Lvalue::Variables(variables) => self.variable(variables[0]),
            Lvalue::Memory(address) if ty == Ty::BOOL => build::is_nonzero(build::load(BYTE, address.clone())),
            Lvalue::Memory(address) => build::load(ty, address.clone()),
            Lvalue::Bits(address, bits) => {
                let unit = build::load(unsigned(8 * bits.bytes()), address.clone());
                narrowed(
                    if bits.shift == 0 { unit } else { with(BinaryOp::ShiftRight, unit, bits.shift.into()) },
                    *bits,
                    ty,
                )
            }
        }
    }

    pub(super) fn read_lvalue(&mut self, place: &Lvalue, lvalue: &tree::Expr, ty: Ty) -> Expr {
        if !self.is_atomic(lvalue) {
            return self.read_plainly(place, lvalue, ty);
        }
        self.accessing(place.clone(), lvalue, |this, place| {
            let value = this.read_plainly(place, lvalue, ty);
            this.simple(value, lvalue.at)
        })
    }

    fn read_plainly(&mut self, place: &Lvalue, lvalue: &tree::Expr, ty: Ty) -> Expr {
        if let Some(value) = self.read_volatile(place, lvalue, ty) {
            return value;
        } else if let (Lvalue::Memory(address), Ty::BOOL) = (place, ty) {
            self.mark(Mark::Boolean { address: address.clone(), is_copied: false }, lvalue.at);
        }
        self.read(place, ty)
    }

    pub fn write(&mut self, place: &Lvalue, value: Expr, at: Extent, role: Role) {
        let op = match place {
            Lvalue::Variables(variables) => Op::Assign { target: variables[0], value },
            _ if self.options.volatile_arbitrary && is_register(place) => return self.discard(value, at),
            Lvalue::Memory(address) => Op::Store {
                address: address.clone(),
                value: if value.ty == Ty::BOOL { cast(BYTE, value) } else { value },
            },
            Lvalue::Bits(address, bits) => {
                let width = 8 * bits.bytes().min(16);
                let field = cast(unsigned(width), cast(unsigned(bits.width), value));
                let field = if bits.shift == 0 { field } else { with(BinaryOp::ShiftLeft, field, bits.shift.into()) };
                let others = constant::mask(width) & !(constant::mask(bits.width) << bits.shift);
                let kept = with(BinaryOp::And, build::load(field.ty, address.clone()), others);
                let value = if others == 0 { field } else { build::binary(BinaryOp::Or, kept, field) };
                return self.emit(Op::Store { address: address.clone(), value }, at);
            }
        };
        self.emit_as(op, at, role);
    }

    /// The scalars of a struct that could live in variables, each with its place.
    pub fn leaves(&self, place: &Lvalue, ty: &Type) -> Vec<(Lvalue, Ty)> {
        let leaves = self.tree.types.leaves(ty).unwrap_or_default();
        let place_of = |index: usize, offset| match place {
            Lvalue::Variables(variables) => Lvalue::Variables(variables[index..=index].into()),
            _ => place.clone().map_address(|address| self.target.advance(address, offset)),
        };
        leaves.iter().enumerate().map(|(index, leaf)| (place_of(index, leaf.offset), leaf.ty)).collect()
    }

    /// Copies a struct, a union or a string.
    pub fn copy(&mut self, to: &Lvalue, from: &Lvalue, ty: &Type, at: Extent, mut role: Role) {
        if let (Lvalue::Memory(destination), Lvalue::Memory(source)) = (to, from) {
            let size = self.target.size(self.size_of(ty));
            return self.emit_as(Op::Copy { destination: destination.clone(), source: source.clone(), size }, at, role);
        }
        // An address may depend on a scalar that is written before the last.
        let [to, from] = [to, from].map(|place| place.clone().map_address(|address| self.unshared(address, to, at)));
        self.mark_access(&from, ty, false, at);
        self.mark_copied_booleans(&from, ty, at);
        self.mark_access(&to, ty, true, at);
        for ((to, _), (from, ty)) in self.leaves(&to, ty).into_iter().zip(self.leaves(&from, ty)) {
            self.write(&to, self.read(&from, ty), at, std::mem::replace(&mut role, Role::Plain));
        }
        self.mark_padding(&to, ty, true, at);
    }

    /// A variable cannot hold the invalid `_Bool` that a struct in memory may, so its copy is checked.
    pub fn mark_copied_booleans(&mut self, source: &Lvalue, ty: &Type, at: Extent) {
        for (leaf, ty) in self.leaves(source, ty) {
            if let (Lvalue::Memory(address), Ty::BOOL) = (leaf, ty) {
                self.mark(Mark::Boolean { address, is_copied: true }, at);
            }
        }
    }

    pub fn mark_access(&mut self, place: &Lvalue, ty: &Type, is_write: bool, at: Extent) {
        if let Lvalue::Memory(address) = place
            && ty.is_record()
        {
            self.mark(Mark::Access { address: address.clone(), size: self.size_of(ty), is_write }, at);
        }
    }

    /// The value, saved if writing to the place could change it.
    pub(super) fn unshared(&mut self, value: Expr, written: &Lvalue, at: Extent) -> Expr {
        let is_affected = mentions(&value, |part| match (&part.kind, written) {
            (ExprKind::Var(variable), Lvalue::Variables(variables)) => variables.contains(variable),
            (ExprKind::Load(_), Lvalue::Memory(_) | Lvalue::Bits(..)) => true,
            _ => false,
        });
        if is_affected { self.save(value, at) } else { value }
    }

    /// The value, saved if a call or a store could change it. Only undefined code changes a local in between.
    pub fn pinned(&mut self, value: Expr, at: Extent) -> Expr {
        let is_exposed = mentions(&value, |part| match part.kind {
            ExprKind::Var(variable) => self.program.variables[variable].function.is_none(),
            ExprKind::Load(_) => true,
            _ => false,
        });
        if is_exposed { self.save(value, at) } else { value }
    }

    /// The value as a constant or a variable, for use more than once.
    pub fn simple(&mut self, value: Expr, at: Extent) -> Expr {
        if value.operands().next().is_none() { value } else { self.save(value, at) }
    }

    pub fn save(&mut self, value: Expr, at: Extent) -> Expr {
        let target = self.temporary(value.ty);
        self.emit(Op::Assign { target, value }, at);
        self.variable(target)
    }

    /// Keeps a value that nothing uses if computing it may go wrong.
    pub fn discard(&mut self, value: Expr, at: Extent) {
        if may_go_wrong(&value) {
            self.save(value, at);
        }
    }
}

/// Whether the place is at a fixed address, where no object lives.
pub(super) fn is_register(place: &Lvalue) -> bool {
    matches!(place, Lvalue::Memory(address) | Lvalue::Bits(address, _) if build::bits_of(address).is_some_and(|address| address >= FIRST_REGISTER))
}

/// The low bits of a value, extended as a bit-field of the type is.
pub(super) fn narrowed(value: Expr, bits: BitField, ty: Ty) -> Expr {
    cast(ty, cast(Ty::Int { bits: bits.width, signed: ty.is_signed() }, value))
}

pub(super) fn mentions(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found |= test(part));
    found
}

fn may_go_wrong(value: &Expr) -> bool {
    mentions(value, |part| match &part.kind {
        ExprKind::Load(_) => true,
        ExprKind::Cast(operand) => matches!((operand.ty, part.ty), (Ty::Float(_), Ty::Int { .. })),
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => {
            true
        }
        ExprKind::Binary(op, left, _) if left.ty == Ty::Pointer => !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
        ExprKind::Unary(..) | ExprKind::Binary(..) => part.ty.is_signed(),
        _ => false,
    })
}
