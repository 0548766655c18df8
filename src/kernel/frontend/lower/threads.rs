//! The primitives of threads, atomic accesses, and objects of which each thread has its own.
//!
//! In a program that spawns no thread, all this comes down to plain edges.

use super::Lowering;
use super::calls::CallSite;
use super::expressions::places::Lvalue;
use crate::kernel::frontend::layout::Field;
use crate::kernel::frontend::library;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Duration, Entity, ExprKind as Kind, ObjectId, Use};
use crate::kernel::program::build::{self, literal};
use crate::kernel::program::{Call, Choice, Event, Expr, FunctionId, Mark, Op, Role, Section, ThreadOp, Ty};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// Lowers the primitive if it is one of those in `library/threads.c`.
    pub(super) fn thread_primitive(&mut self, name: &str, arguments: &[Expr], site: &CallSite<'t>) -> Option<()> {
        let (at, holds) = (site.at, |flag: &Expr| flag.integer() != Some(0));
        match (name, arguments) {
            ("__VERIFIER_atomic_begin" | "__mc_begin", []) => self.thread_op(ThreadOp::Begin(Section::Plain), at),
            ("__mc_begin_acquiring", []) => self.thread_op(ThreadOp::Begin(Section::Acquiring), at),
            ("__mc_begin_commuting", []) => self.thread_op(ThreadOp::Begin(Section::Commuting), at),
            ("__mc_begin_weak", []) => {
                // The competition's tasks assume sequential consistency.
                self.thread_op(ThreadOp::Begin(if self.is_strict() { Section::Weak } else { Section::Plain }), at);
            }
            ("__VERIFIER_atomic_end" | "__mc_end", []) => self.thread_op(ThreadOp::End, at),
            ("__mc_holding", [address, is_shared]) => {
                self.thread_op(ThreadOp::Lock { address: address.clone(), is_shared: holds(is_shared) }, at);
            }
            ("__mc_releasing", [address]) => self.thread_op(ThreadOp::Unlock { address: address.clone() }, at),
            ("__mc_await", [condition]) => self.wait(Event::Holds(condition.clone()), at),
            ("__mc_await_end", [thread]) => self.wait(Event::Ended(thread.clone()), at),
            ("__mc_await_others", []) => self.wait(Event::AllOthersEnded, at),
            (library::SPAWN, _) => {
                let Entity::Routine(body) = self.tree.models[library::RUN_THREAD] else { return None };
                let (callee, arguments) = (FunctionId::from_raw(body.raw()), arguments.to_vec());
                self.emit(Op::Call(Box::new(Call { callee, arguments, results: Vec::new(), is_spawn: true })), at);
            }
            ("__mc_make_thread_locals", []) => {
                self.thread_locals().into_iter().for_each(|object| self.make_thread_local(object, at, Role::Plain));
            }
            ("__mc_end_thread_locals", []) => {
                for object in self.thread_locals() {
                    if let Some(pointer) = self.handle(object) {
                        self.emit(Op::Release { pointer }, at);
                    }
                }
            }
            _ => return None,
        }
        self.forget_result(site, &Choice::Uninitialised);
        Some(())
    }

    pub(super) fn thread_op(&mut self, op: ThreadOp, at: Extent) {
        if self.program.has_threads {
            self.emit(Op::Thread(op), at);
        }
    }

    fn wait(&mut self, event: Event, at: Extent) {
        let is_stuck = match event {
            _ if self.program.has_threads => {
                let is_stuck = self.temporary(Ty::BOOL);
                self.emit(Op::Thread(ThreadOp::Await { event, is_stuck }), at);
                self.variable(is_stuck)
            }
            Event::Holds(condition) => build::not(condition),
            Event::Ended(_) => literal(Ty::BOOL, 1),
            Event::AllOthersEnded => return,
        };
        self.when(is_stuck, at, None, |this| {
            this.emit(Op::Mark(Mark::Fault(Label::NoDeadlock, None)), at);
            this.emit(Op::Assume { condition: literal(Ty::BOOL, 0), holds: true }, at);
            this.graph.leave();
        });
    }

    /// Lowers the accesses to a place as one step if its type is atomic. The address is computed before.
    pub(super) fn accessing<T>(
        &mut self,
        place: Lvalue,
        lvalue: &tree::Expr,
        access: impl FnOnce(&mut Self, &Lvalue) -> T,
    ) -> T {
        if !self.is_atomic(lvalue) {
            return access(self, &place);
        }
        let place = place.map_address(|address| self.pinned(address, lvalue.at));
        self.thread_op(ThreadOp::Begin(Section::Plain), lvalue.at);
        let result = access(self, &place);
        self.thread_op(ThreadOp::End, lvalue.at);
        result
    }

    pub(super) fn is_atomic(&self, lvalue: &tree::Expr) -> bool {
        self.program.has_threads && lvalue.ty.is_atomic
    }

    /// Adjacent bit-fields are one memory location (C11 3.14), so a write to one conflicts with any access to another.
    pub(super) fn mark_adjacent_bit_fields(&mut self, target: &tree::Expr, place: &Lvalue) {
        let (Kind::Member(whole, own), Lvalue::Bits(address, _)) = (&target.kind, place) else { return };
        let Some(layout) = self.tree.types.layout(&whole.ty).filter(|_| self.program.has_threads) else { return };
        let bits = |field: &Field| {
            let (bits, start) = (field.bits?, 8 * field.offset);
            Some(start + u64::from(bits.shift)..start + u64::from(bits.shift) + u64::from(bits.width))
        };
        let runs = layout
            .fields
            .chunk_by(|left, right| bits(left).zip(bits(right)).is_some_and(|(left, right)| left.end == right.start));
        for run in runs.filter(|run| run.len() > 1 && run.iter().any(|field| std::rc::Rc::ptr_eq(field, own))) {
            let (start, end) = (run[0].offset, bits(&run[run.len() - 1]).map_or(0, |last| last.end.div_ceil(8)));
            let address = self.target.advance(address.clone(), start.wrapping_sub(own.offset));
            self.emit(Op::Mark(Mark::Access { address, size: end - start, is_write: true }), target.at);
        }
    }

    pub(super) fn is_thread_local(&self, id: ObjectId) -> bool {
        let object = &self.tree.objects[id];
        self.program.has_threads
            && matches!(object.duration, Duration::Static { .. })
            && (object.is_thread_local || library::is_thread_local(&object.name))
    }

    fn thread_locals(&self) -> Vec<ObjectId> {
        let objects = self.uses.iter().filter_map(|used| if let Use::Object(id) = used { Some(*id) } else { None });
        objects.filter(|&object| self.is_thread_local(object)).collect()
    }

    pub(super) fn make_thread_local(&mut self, id: ObjectId, at: Extent, role: Role) {
        let Duration::Static { initializer, .. } = &self.tree.objects[id].duration else { return };
        if self.handle(id).is_none() {
            return self.initialize_variables(id, initializer.as_ref(), at, role);
        }
        self.create(id, None, true, at, role);
        initializer.iter().for_each(|initializer| self.initialize(id, initializer, true, at, Role::Plain));
    }
}
