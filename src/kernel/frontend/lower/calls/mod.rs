//! Calls of functions with bodies, directly and through pointers.
//!
//! A declaration may differ from the definition, so arguments and results are converted to what the callee really has.

mod estimates;
mod external;
mod indirect;
mod jumps;
mod mismatch;
mod promises;
mod variadic;

pub(super) use jumps::Jumps;

use super::Lowering;
use super::expressions::order::Group;
use super::expressions::places::Lvalue;
use crate::kernel::frontend::library;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Callee, Entity, RoutineId, Use};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build;
use crate::kernel::program::{Choice, Expr, FunctionId, Mark, Op, Role, Section, ThreadOp, Ty, VarId};

#[derive(Clone)]
pub(super) struct Argument<'t> {
    pub value: Value,
    /// The argument's expression, or `None` if the lowering made the argument up.
    pub source: Option<&'t tree::Expr>,
}

#[derive(Clone)]
pub(super) enum Value {
    Scalar(Expr),
    Record(Lvalue, Type),
}

/// A call whose arguments are evaluated.
pub(super) struct CallSite<'t> {
    pub arguments: Vec<Argument<'t>>,
    /// Variables, or memory for a struct that needs it, and the type that the caller expects.
    pub result: Option<(Lvalue, Type)>,
    /// The role of the edge that writes the result.
    pub role: Role,
    pub at: Extent,
}

impl CallSite<'_> {
    pub fn new(arguments: impl IntoIterator<Item = Expr>, result: Option<(Lvalue, Type)>, at: Extent) -> Self {
        let arguments =
            arguments.into_iter().map(|value| Argument { value: Value::Scalar(value), source: None }).collect();
        Self { arguments, result, role: Role::Plain, at }
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn travels_by_address(&self, ty: &Type) -> bool {
        !ty.is_void() && self.tree.types.leaves(ty).is_none()
    }

    pub(super) fn call(&mut self, call: &'t tree::Call, ty: &Type, result: Option<&Lvalue>, role: Role) {
        let result = result.map(|place| (place.clone(), ty.clone()));
        match &call.callee {
            Callee::Direct(routine) => {
                let group = self.begin_operands(&Vec::from_iter(&call.arguments), true, call.at);
                let site = CallSite { arguments: self.arguments(&call.arguments, group), result, role, at: call.at };
                self.invoke(*routine, &site);
            }
            Callee::Pointer(pointer) => {
                let operands: Vec<_> = call.arguments.iter().chain([pointer]).collect();
                let mut group = self.begin_operands(&operands, true, call.at);
                let mut callee = self.scalar(pointer);
                if let Some(group) = &mut group {
                    callee = self.end_scalar(group, call.arguments.len(), callee);
                } else if call.arguments.iter().any(|argument| self.may_write(argument)) {
                    callee = self.pinned(callee, pointer.at);
                }
                let callee = self.simple(callee, pointer.at);
                let site = CallSite { arguments: self.arguments(&call.arguments, group), result, role, at: call.at };
                let signature = pointer.ty.pointee().and_then(Type::signature);
                let has_prototype = signature.is_some_and(|signature| signature.parameters.is_some());
                self.keeping_promises_of(pointer, &site, |this, site| {
                    this.call_through(callee, has_prototype, ty, &call.arguments, site)
                });
            }
        }
    }

    /// Evaluates the arguments from last to first, as gcc does.
    fn arguments(&mut self, arguments: &'t [tree::Expr], mut group: Option<Group>) -> Vec<Argument<'t>> {
        let first_writer = arguments.iter().position(|argument| self.may_write(argument)).filter(|_| group.is_none());
        let outer = std::mem::replace(&mut self.frame.arguments, arguments);
        let evaluate = |(index, source): (usize, &'t tree::Expr)| {
            let value = match self.operand(source, group.as_mut().map(|group| (group, index))) {
                value if first_writer.is_none_or(|first| index <= first) => value,
                Value::Scalar(value) => Value::Scalar(self.pinned(value, source.at)),
                Value::Record(place, ty) => {
                    Value::Record(place.map_address(|address| self.pinned(address, source.at)), ty)
                }
            };
            Argument { value, source: Some(source) }
        };
        let mut evaluated: Vec<_> = arguments.iter().enumerate().rev().map(evaluate).collect();
        evaluated.reverse();
        self.frame.arguments = outer;
        evaluated
    }

    /// Evaluates an operand, which may have an index in a group.
    pub(super) fn operand(&mut self, source: &'t tree::Expr, member: Option<(&mut Group, usize)>) -> Value {
        if source.ty.scalar().is_some() {
            let value = self.scalar(source);
            return Value::Scalar(if let Some((group, index)) = member {
                self.end_scalar(group, index, value)
            } else {
                value
            });
        }
        let mut place = self.place(source);
        if let Some((group, index)) = member {
            place = self.end_record(group, index, place, source);
        }
        self.mark_access(&place, &source.ty, false, source.at);
        self.mark_copied_booleans(&place, &source.ty, source.at);
        Value::Record(place, source.ty.clone())
    }

    pub(super) fn invoke(&mut self, called: RoutineId, site: &CallSite<'t>) {
        let id = self.tree.resolve(called);
        let (own, routine) = (&self.tree.routines[called], &self.tree.routines[id]);
        if let Some(name) =
            [&own.name, &routine.name].into_iter().find(|name| self.options.watched_functions.contains(name))
        {
            self.emit(Op::Mark(Mark::Call(name.clone())), site.at);
        }
        if let Some(what) = &own.unsupported {
            return self.unsupported(what, site.at);
        }
        self.refuse_mismatch(routine, site);
        if routine.is_model && library::takes_blocks(&routine.name) {
            self.require_whole_rows(site);
        }
        self.keeping_promises(called, site, |this, site| match routine.body {
            Some(_)
                if routine.is_model
                    && let Some((helper, call)) = this.estimated(&routine.name, site) =>
            {
                this.call_helper(&helper, &call)
            }
            Some(_) if routine.is_model => this.call_model(id, site),
            Some(_) => this.call_body(id, site),
            None if routine.is_model && !library::is_nondet(&routine.name) => this.primitive(routine, site),
            None => this.call_undefined(routine, site),
        });
    }

    /// Calls one of the models that linking has read for the lowering's sake.
    pub(super) fn call_helper(&mut self, name: &str, site: &CallSite<'t>) {
        let Some(&Entity::Routine(helper)) = self.tree.models.get(name) else { unreachable!("{name} was not linked") };
        self.call_body(helper, site);
    }

    pub(super) fn call_body(&mut self, id: RoutineId, site: &CallSite<'t>) {
        let (body, routine) = (self.body(id), &self.tree.routines[id]);
        let Some((mut arguments, mut results)) = self.fit(id, site) else {
            return self.unsupported(format!("a call of `{}` that does not fit its definition", routine.name), site.at);
        };
        let rest = &site.arguments[body.parameters.len()..];
        let is_read = |&hidden: &_| !rest.is_empty() && body.uses.contains(&Use::Object(hidden));
        let area = body.variadic.filter(is_read).map(|_| self.pass_variable_arguments(rest, site.at));
        if area.is_none() {
            self.discard_arguments(rest, site.at);
        }
        arguments
            .extend(body.variadic.map(|_| area.map_or(build::literal(Ty::Pointer, 0), |area| self.variable(area))));
        // A call that a `longjmp` leaves assigns no result.
        let targets = self.may_jump(routine).then(|| results.clone());
        for result in results.iter_mut().filter(|_| targets.is_some()) {
            *result = self.temporary(self.program.variables[*result].ty);
        }
        let is_direct = matches!(&site.result, Some((Lvalue::Variables(own), _)) if own[..] == results[..]);
        let role = if is_direct && matches!(site.role, Role::Declaration(_)) { site.role.clone() } else { Role::Plain };
        let is_atomic = self.program.has_threads && library::is_atomic(&routine.name, routine.is_model);
        if is_atomic {
            arguments = arguments.into_iter().map(|argument| self.pinned(argument, site.at)).collect();
            self.thread_op(ThreadOp::Begin(Section::Plain), site.at);
        }
        self.emit_as(Op::call(FunctionId::from_raw(id.raw()), arguments, results.clone()), site.at, role);
        if is_atomic {
            self.thread_op(ThreadOp::End, site.at);
        }
        if let Some(pointer) = area {
            self.emit(Op::Release { pointer }, site.at);
        }
        if let Some(targets) = targets {
            self.unwind_if_jumping();
            for (&target, &result) in targets
                .iter()
                .zip(&results)
                .filter(|_| results.len() > 1 || site.result.as_ref().is_some_and(|(_, ty)| ty.is_record()))
            {
                self.emit(Op::Assign { target, value: self.variable(result) }, site.at);
            }
            results.retain(|_| site.result.as_ref().is_some_and(|(_, ty)| !ty.is_record()));
        }
        match results[..] {
            [result] if !is_direct => self.deliver(site, self.variable(result)),
            [] if routine.signature.result.is_void() => self.forget_result(site, &Choice::Uninitialised),
            _ => {}
        }
    }

    /// The arguments for all but the variable ones, and the variables that receive the result.
    fn fit(&mut self, id: RoutineId, site: &CallSite<'t>) -> Option<(Vec<Expr>, Vec<VarId>)> {
        let (types, returned) = (&self.tree.types, &self.tree.routines[id].signature.result);
        let is_alike = |first: &Type, second: &Type| {
            types.size(first) == types.size(second) && types.have_same_leaves(first, second)
        };
        let mut arguments = Vec::new();
        let results = match (&site.result, returned.scalar()) {
            (Some((Lvalue::Memory(buffer), ty)), _) if is_alike(ty, returned) => {
                arguments.push(buffer.clone());
                Vec::new()
            }
            _ if self.travels_by_address(returned) => return None,
            (Some((Lvalue::Variables(own), ty)), _) if types.have_same_leaves(ty, returned) => own.to_vec(),
            (Some((_, ty)), Some(actual)) if ty.scalar().is_some_and(|expected| share_registers(expected, actual)) => {
                vec![self.temporary(actual)]
            }
            (Some(_), _) if !returned.is_void() => return None,
            _ => Vec::new(),
        };
        for (index, &parameter) in self.body(id).parameters.iter().enumerate() {
            let wanted = &self.tree.objects[parameter].ty;
            match &site.arguments.get(index)?.value {
                Value::Scalar(value) => {
                    let ty = wanted.scalar().filter(|&ty| share_registers(ty, value.ty))?;
                    arguments.push(self.target.convert(value.clone(), ty));
                }
                Value::Record(_, ty) if !is_alike(ty, wanted) => return None,
                Value::Record(place, ty) if self.travels_by_address(ty) => {
                    arguments.push(self.address(place.clone(), site.at))
                }
                Value::Record(place, ty) => {
                    arguments.extend(self.leaves(place, ty).iter().map(|(leaf, ty)| self.read(leaf, *ty)))
                }
            }
        }
        Some((arguments, results))
    }

    pub(super) fn discard_arguments(&mut self, arguments: &[Argument], at: Extent) {
        for argument in arguments.iter().rev() {
            if let Value::Scalar(value) | Value::Record(Lvalue::Memory(value), _) = &argument.value {
                self.discard(value.clone(), at);
            }
        }
    }

    /// Makes a scalar the call's result.
    pub(super) fn deliver(&mut self, site: &CallSite, value: Expr) {
        match &site.result {
            Some((place, ty)) if let Some(ty) = ty.scalar() => {
                self.write(place, self.target.convert(value, ty), site.at, site.role.clone())
            }
            Some(_) => self.unsupported("a struct as the result of a function that gives none", site.at),
            None => self.discard(value, site.at),
        }
    }

    /// Lets an operation write the call's result, to its place if that has the same type.
    pub(super) fn produce(&mut self, site: &CallSite, ty: Ty, op: impl FnOnce(VarId) -> Op) {
        if let Some((Lvalue::Variables(own), expected)) = &site.result
            && expected.scalar() == Some(ty)
        {
            return self.emit_as(op(own[0]), site.at, site.role.clone());
        }
        let result = self.temporary(ty);
        self.emit(op(result), site.at);
        self.deliver(site, self.variable(result));
    }

    pub(super) fn forget_result(&mut self, site: &CallSite, choice: &Choice) {
        if let Some((place, ty)) = &site.result {
            self.forget(place, self.size_of(ty), choice, site.at, site.role.clone());
        }
    }
}

/// Floats travel apart from integers and pointers, so that a mismatch between them passes no value at all.
fn share_registers(first: Ty, second: Ty) -> bool {
    matches!(first, Ty::Float(_)) == matches!(second, Ty::Float(_))
}
