//! Volatile objects that something outside the run may change.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::places::{FIRST_REGISTER, Lvalue, is_register, narrowed};
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Duration, ObjectId, Use};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, Op, Role, Site, SiteId, Storage, Ty, UnaryOp};

#[derive(Default)]
pub(crate) struct Volatiles {
    /// The statics that a function may write which the entry never calls, such as an interrupt handler.
    written: IndexSet<ObjectId, FxBuildHasher>,
    /// Whether such a function writes through a pointer.
    is_any_written: bool,
    /// Stands for whatever lies at a fixed address.
    device: Option<SiteId>,
    is_read: bool,
}

impl Lowering<'_> {
    /// Finds the volatile objects that uncalled functions may write. `None` if lowering again would change nothing.
    pub fn volatiles_written_elsewhere(&self) -> Option<Volatiles> {
        if !self.program.is_strict() || !self.volatiles.is_read {
            return None;
        }
        let uncalled = self.tree.routines.iter_enumerated().filter(|(id, routine)| {
            let is_users = routine.body.as_ref().is_some_and(|body| !self.sources.is_system(body.at));
            is_users && !routine.is_model && !self.functions.contains_key(id)
        });
        let mut uses: IndexSet<_, FxBuildHasher> = uncalled.map(|(id, _)| Use::Call(id)).collect();
        let (mut found, mut next) = (Volatiles::default(), 0);
        while let Some(&used) = uses.get_index(next) {
            match used {
                Use::Call(routine) | Use::RoutineAddress(routine) => {
                    uses.extend(self.tree.routines[self.tree.resolve(routine)].body.iter().flat_map(|body| &body.uses));
                }
                Use::VolatileWrite(Some(object))
                    if !matches!(self.tree.objects[object].duration, Duration::Automatic) =>
                {
                    found.written.insert(object);
                }
                Use::VolatileWrite(None) => found.is_any_written = true,
                _ => {}
            }
            next += 1;
        }
        (found.is_any_written || !found.written.is_empty()).then_some(found)
    }

    /// Sends a volatile access at a fixed address to the object that stands for devices.
    pub(super) fn redirect_to_device(&mut self, place: Lvalue, lvalue: &tree::Expr) -> Lvalue {
        if !self.is_strict() || lvalue.container().is_some() || !self.tree.types.has_volatile_part(&lvalue.ty) {
            return place;
        }
        place.map_address(|address| {
            let (device, at) = (self.device(self.size_of(&lvalue.ty)), lvalue.at);
            if let Some(fixed) = build::bits_of(&address) {
                return if fixed >= FIRST_REGISTER { device } else { address };
            }
            let target = self.temporary(Ty::Pointer);
            self.emit(Op::Assign { target, value: address }, at);
            let offset = build::unary(self.target.size_type(), UnaryOp::ObjectOffset, self.variable(target));
            let is_plain = build::same_object(self.variable(target), build::literal(Ty::Pointer, 0));
            let is_fixed =
                build::binary(BinaryOp::And, is_plain, build::with(BinaryOp::GreaterOrEqual, offset, FIRST_REGISTER));
            self.when(is_fixed, at, None, |this| this.emit(Op::Assign { target, value: device }, at));
            self.variable(target)
        })
    }

    fn device(&mut self, least_size: u64) -> Expr {
        self.assume_that("a volatile access at a fixed address is to a device, which may give any value".into());
        let site = *self.volatiles.device.get_or_insert_with(|| {
            let storage = Storage::Static { size: 16, bytes: Vec::new(), read_only: false };
            self.program.sites.push(Site {
                name: "device".into(),
                storage,
                alignment: 16,
                holds_inputs: false,
                declaration: None,
            })
        });
        if let Storage::Static { size, .. } = &mut self.program.sites[site].storage {
            *size = least_size.max(*size);
        }
        build::address_of(site)
    }

    /// The value of a scalar, if that may be arbitrary.
    pub(super) fn read_volatile(&mut self, place: &Lvalue, lvalue: &tree::Expr, ty: Ty) -> Option<Expr> {
        let is_arbitrary = lvalue.ty.is_volatile.then(|| self.is_arbitrary(place, lvalue))?;
        let target = (build::bits_of(&is_arbitrary) != Some(0)).then(|| self.temporary(ty))?;
        if !is_register(place) {
            self.emit(Op::Assign { target, value: self.read(place, ty) }, lvalue.at);
        }
        self.when(is_arbitrary, lvalue.at, None, |this| {
            this.emit(Op::Havoc { target, choice: Choice::External }, lvalue.at)
        });
        Some(if let Lvalue::Bits(_, bits) = place {
            narrowed(self.variable(target), *bits, ty)
        } else {
            self.variable(target)
        })
    }

    /// Lets the volatile parts of a struct change before it is read.
    pub(super) fn refresh_volatile_parts(&mut self, place: &Lvalue, lvalue: &tree::Expr) {
        if self.tree.types.has_volatile_part(&lvalue.ty) {
            let is_arbitrary = self.is_arbitrary(place, lvalue);
            self.when(is_arbitrary, lvalue.at, None, |this| this.refresh(place.clone(), &lvalue.ty, lvalue.at));
        }
    }

    fn refresh(&mut self, place: Lvalue, ty: &Type, at: Extent) {
        let Some(layout) = self.tree.types.layout(ty).filter(|_| !ty.is_volatile) else {
            return self.forget(&place, self.size_of(ty), &Choice::External, at, Role::Plain);
        };
        for field in layout.fields.iter().filter(|field| self.tree.types.has_volatile_part(&field.ty)) {
            self.refresh(self.part_of(place.clone(), ty, field.offset, &field.ty, field.bits), &field.ty, at);
        }
    }

    fn is_arbitrary(&mut self, place: &Lvalue, lvalue: &tree::Expr) -> Expr {
        self.volatiles.is_read = true;
        let known = |is_arbitrary: bool| build::literal(Ty::BOOL, is_arbitrary.into());
        let address = match (lvalue.container(), place) {
            _ if self.options.volatile_arbitrary => return known(true),
            (Some(object), _) => return known(self.changes_by_itself(object)),
            (None, Lvalue::Memory(address) | Lvalue::Bits(address, _)) if self.is_strict() => address,
            _ => return known(false),
        };
        let device = self.volatiles.device.map(build::address_of);
        if self.volatiles.is_any_written || Some(address) == device.as_ref() {
            return known(true);
        }
        let addressed = self
            .uses
            .iter()
            .filter_map(|used| if let Use::ObjectAddress(object) = used { Some(*object) } else { None });
        let changing: Vec<_> = addressed.filter(|&object| self.changes_by_itself(object)).collect();
        let homes = changing
            .into_iter()
            .filter_map(|object| if let Lvalue::Memory(start) = self.home(object) { Some(start) } else { None });
        let tests = homes.chain(device).map(|start| build::same_object(address.clone(), start));
        tests.reduce(|any, test| build::binary(BinaryOp::Or, any, test)).unwrap_or(known(false))
    }

    fn changes_by_itself(&self, object: ObjectId) -> bool {
        let is_addressed = self.uses.contains(&Use::ObjectAddress(object));
        match self.tree.objects[object].duration {
            Duration::External => true,
            Duration::Text(_) => false,
            _ => self.volatiles.written.contains(&object) || (self.volatiles.is_any_written && is_addressed),
        }
    }
}
