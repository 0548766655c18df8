//! `setjmp` and `longjmp`. A `longjmp` sets a flag and returns, and so does each caller up to the one that it goes to.

use super::{CallSite, Value};
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::lower::objects::scopes::Live;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Body, Entity, LabelId, Routine, Use};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, LocId, Op, Role, Storage, Ty, VarId};

const INT: Ty = Ty::Int { bits: 32, signed: true };

/// Those of the function that is being lowered.
#[derive(Default)]
pub(in crate::kernel::frontend::lower) struct Jumps {
    /// Points to an object that lives as long as this call, if the function has a `setjmp`.
    mark: Option<VarId>,
    landings: Vec<Landing>,
    /// Where a call has come back with the flag set, and the locals that are live there.
    unwindings: Vec<(LocId, Live)>,
}

/// A call of `setjmp`.
struct Landing {
    label: LabelId,
    /// Where the first return from it starts, and where both go on.
    saving: LocId,
    after: LocId,
}

impl<'t> Lowering<'t> {
    fn has_jumps(&self) -> bool {
        library::JUMPERS.into_iter().any(|model| self.links(model))
    }

    pub(super) fn may_jump(&self, callee: &Routine) -> bool {
        self.has_jumps()
            && self.frame.function != self.program.start
            && (!callee.is_model || library::may_jump(&callee.name))
    }

    pub fn prepare_landings(&mut self, body: &Body) {
        let is_setjmp =
            |used: &Use| matches!(*used, Use::Call(routine) if library::is_setjmp(&self.tree.routines[routine].name));
        if self.has_jumps() && body.uses.iter().any(is_setjmp) {
            let (target, site) = (self.temporary(Ty::Pointer), self.anonymous_site("setjmp", Storage::Alloca, body.at));
            self.emit(Op::Allocate { target, site, size: self.target.size(1), zeroed: true }, Extent::default());
            self.frame.jumps.mark = Some(target);
        }
    }

    pub fn set_jump(&mut self, site: &CallSite<'t>) {
        let (Some(mark), Some(Value::Scalar(saved))) =
            (self.frame.jumps.mark, site.arguments.first().map(|first| &first.value))
        else {
            self.discard_arguments(&site.arguments, site.at);
            return match self.has_jumps() {
                true => self.unsupported("a call of setjmp through a pointer", site.at),
                false => self.deliver(site, build::literal(INT, 0)),
            };
        };
        let (saved, number, result) =
            (self.save(saved.clone(), site.at), self.frame.jumps.landings.len(), self.temporary(INT));
        let (saving, [after]) = (self.graph.here, self.locations());
        self.emit(Op::Store { address: saved.clone(), value: self.variable(mark) }, site.at);
        self.emit(
            Op::Store { address: self.target.advance(saved, 8), value: build::literal(INT, number as i128) },
            site.at,
        );
        self.emit(Op::Assign { target: result, value: build::literal(INT, 0) }, site.at);
        self.graph.jump(after);
        // No statement has such a label.
        let label = LabelId::new(u32::MAX as usize - 1 - number);
        self.place_label(label);
        let [frame, _, value] = self.jump_variables();
        self.emit(Op::Assign { target: result, value: self.read(&value, INT) }, site.at);
        self.write(&frame, build::literal(Ty::Pointer, 0), site.at, Role::Plain);
        self.graph.enter(after);
        self.frame.jumps.landings.push(Landing { label, saving, after });
        self.deliver(site, self.variable(result));
    }

    /// Comes right after a call that [`Self::may_jump`].
    pub(super) fn unwind_if_jumping(&mut self) {
        let [frame, ..] = self.jump_variables();
        self.when(build::is_nonzero(self.read(&frame, Ty::Pointer)), Extent::default(), None, |this| {
            this.frame.jumps.unwindings.push((this.graph.here, this.frame.scopes.live));
            this.graph.leave();
        });
    }

    /// Each call that has come back with the flag set goes on at a `setjmp` of this function, or returns.
    pub fn make_unwindings(&mut self) {
        let (Jumps { mark, landings, unwindings }, nowhere) =
            (std::mem::take(&mut self.frame.jumps), Extent::default());
        let ends: Vec<_> = unwindings.iter().map(|&(from, _)| from).collect();
        let changed: Vec<_> = landings.iter().map(|landing| self.changed_locals(landing, &ends)).collect();
        for (from, live) in unwindings {
            (self.graph.here, self.frame.scopes.live) = (from, live);
            if self.frame.scopes.has_cleanup() {
                self.unsupported("a longjmp out of a function with a cleanup attribute", nowhere);
            }
            let [frame, site, _] = self.jump_variables();
            for ((number, landing), changed) in (0..).zip(&landings).zip(&changed) {
                let is_this_call =
                    |mark| build::binary(BinaryOp::Equal, self.read(&frame, Ty::Pointer), self.variable(mark));
                let is_here =
                    mark.map(is_this_call).into_iter().fold(build::equals(&self.read(&site, INT), number), build::and);
                self.when(is_here, nowhere, None, |this| {
                    for &target in changed {
                        this.emit(
                            Op::Havoc {
                                target,
                                choice: Choice::Approximation("longjmp on a local that is not volatile".into()),
                            },
                            nowhere,
                        );
                    }
                    this.go_to(landing.label, nowhere);
                });
            }
            for target in self.program.functions[self.frame.function].results.clone() {
                let value: Expr = build::literal(self.program.variables[target].ty, 0);
                self.emit(Op::Assign { target, value }, nowhere);
            }
            self.go_to_exit();
        }
    }

    /// The locals that are not volatile, and may be assigned between the `setjmp` and a `longjmp`. C leaves their values open.
    fn changed_locals(&mut self, landing: &Landing, ends: &[LocId]) -> Vec<VarId> {
        let mut assigned = self.graph.assigned_between(landing.after, landing.saving, ends);
        let volatile = self.declarations.iter().filter(|&(&object, _)| self.tree.objects[object].ty.is_volatile);
        let volatile: Vec<_> = volatile.map(|(_, &declaration)| declaration).collect();
        assigned.retain(|&variable| {
            let own = &self.program.variables[variable];
            own.function.is_some()
                && !own.name.starts_with('&')
                && own.declaration.is_some_and(|id| !volatile.contains(&id))
        });
        assigned
    }

    fn jump_variables(&mut self) -> [Lvalue; 3] {
        library::JUMP.map(|name| match self.tree.models[name] {
            Entity::Object(object) => self.home(object),
            Entity::Routine(_) => unreachable!("{name} is a variable"),
        })
    }
}
