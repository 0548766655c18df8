//! The library functions that make objects.

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::CallSite;
use crate::kernel::frontend::{Dialect, constant, library};
use crate::kernel::program::build::{self, binary, cast, literal, with};
use crate::kernel::program::{BinaryOp, Choice, Expr, LocId, Mark, Op, Storage, Ty};

impl<'t> Lowering<'t> {
    /// `malloc`, and `calloc` once its size is known.
    pub(super) fn allocate_on_heap(&mut self, name: &str, size: Expr, site: &CallSite<'t>) {
        let size = if self.options.malloc_may_fail { self.simple(size, site.at) } else { size };
        let ([after], fails) = (self.locations(), self.allocation_fails(name, size.clone(), site));
        self.fail_allocation(fails, literal(Ty::Pointer, 0), site, after);
        self.allocate(name, Storage::Heap, size, site);
        self.graph.enter(after);
    }

    /// The first half of `malloc`, for a model that has work to do before the second.
    pub(super) fn try_allocation(&mut self, name: &str, size: Expr, site: &CallSite<'t>) {
        let ([after], fails) = (self.locations(), self.allocation_fails(name, size, site));
        self.fail_allocation(fails, literal(Ty::BOOL, 1), site, after);
        self.deliver(site, literal(Ty::BOOL, 0));
        self.graph.enter(after);
    }

    /// Where allocation may fail, a size above `PTRDIFF_MAX` always does.
    fn allocation_fails(&mut self, name: &str, size: Expr, site: &CallSite<'t>) -> Expr {
        if !self.options.malloc_may_fail {
            self.assume_that("malloc never fails".into());
            return literal(Ty::BOOL, 0);
        }
        let target = self.temporary(Ty::BOOL);
        self.emit(Op::Havoc { target, choice: Choice::Library(name.into()) }, site.at);
        // CBMC keeps 8 bits of a pointer for the object, and its harnesses count on that.
        let reserved = if self.options.dialect == Dialect::Cbmc { 9 } else { 1 };
        let bits = self.program.machine.pointer_bits() - reserved;
        if reserved > 1 {
            self.assume_that(format!("an allocation of 2^{bits} bytes or more fails"));
        }
        let is_huge = with(BinaryOp::Greater, size, constant::mask(bits));
        match build::bits_of(&is_huge) {
            Some(0) => self.variable(target),
            _ => binary(BinaryOp::Or, self.variable(target), is_huge),
        }
    }

    fn fail_allocation(&mut self, fails: Expr, result: Expr, site: &CallSite<'t>, after: LocId) {
        if build::bits_of(&fails) == Some(0) {
            return;
        }
        self.when(fails, site.at, Some(after), |this| {
            this.emit(Op::Mark(Mark::AllocationFailure), site.at);
            if this.links(library::ERRNO_LOCATION) {
                this.call_helper(library::OUT_OF_MEMORY, &CallSite::new([], None, site.at));
            }
            this.deliver(site, result);
        });
    }

    /// Lowers an allocation that cannot fail.
    pub(super) fn allocate(&mut self, name: &str, storage: Storage, size: Expr, call: &CallSite<'t>) {
        let holds_inputs = storage == Storage::Local;
        let site = self.anonymous_site(name, storage, call.at);
        self.program.sites[site].holds_inputs = holds_inputs;
        self.produce(call, Ty::Pointer, |target| Op::Allocate { target, site, size, zeroed: name == "calloc" });
    }

    /// A size that does not fit is a failure like any other: it gives null, or else is assumed not to happen.
    pub(super) fn allocate_array(&mut self, count: Expr, size: Expr, site: &CallSite<'t>) {
        let (count, size) = (self.simple(count, site.at), self.simple(size, site.at));
        let bits = self.program.machine.pointer_bits();
        let fits = match [(&count, &size), (&size, &count)]
            .into_iter()
            .find_map(|(one, other)| Some((one, build::bits_of(other)?)))
        {
            Some((_, ..=1)) => literal(Ty::BOOL, 1),
            Some((factor, known)) => with(BinaryOp::LessOrEqual, factor.clone(), constant::mask(bits) / known),
            None => {
                let [count, size] = [&count, &size].map(|factor| cast(build::unsigned(2 * bits), factor.clone()));
                with(BinaryOp::LessOrEqual, binary(BinaryOp::Multiply, count, size), constant::mask(bits))
            }
        };
        let [after] = self.locations();
        if self.options.malloc_may_fail || build::bits_of(&fits).is_some() {
            self.fail_allocation(build::not(fits), literal(Ty::Pointer, 0), site, after);
        } else {
            self.emit(Op::Assume { condition: fits, holds: true }, site.at);
        }
        self.allocate_on_heap("calloc", binary(BinaryOp::Multiply, count, size), site);
        self.graph.enter(after);
    }
}
