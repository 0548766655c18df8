//! Following the edges.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::Itertools;

use super::{Break, Evaluation, Evaluator, Flow, GLOBALS, Memory, Object, Operator, Path, Trouble, Value, pointer};
use crate::kernel::program::{
    BinaryOp, Call, Choice, EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Storage, Ty, UnaryOp,
};
use crate::studies::structure::sets::Set;
use crate::studies::structure::space::Region;
use crate::task::Stop;

/// Merged paths take the steps of all their instances together, so this is far above what one run may take.
pub(in crate::studies::structure) const MOST_STEPS: u64 = 20_000_000;
const DEEPEST_CALL: usize = 10_000;

/// The paths that wait, by their turn.
type Agenda = BTreeMap<usize, (LocId, Path)>;

impl Evaluator<'_> {
    /// The memory once the statics are initialised.
    pub fn start(&mut self) -> Result<Memory, Stop> {
        let mut memory = Memory::default();
        memory.insert(GLOBALS, Object::new(0, false, None));
        for (id, site) in self.program.sites.iter_enumerated() {
            if let Storage::Static { size, bytes, read_only } = &site.storage {
                let mut object = Object::new(*size, false, Some(bytes[..].into()));
                object.is_read_only = *read_only;
                memory.insert(GLOBALS + 1 + id.index(), object);
            }
        }
        let Evaluation { returned, mut faults, .. } =
            self.run(self.program.start, &[], &memory, Set::ALL, false, MOST_STEPS)?;
        let stop = |fault: super::Fault| fault.into_stop(self.program);
        returned.map(|(_, memory)| memory).ok_or_else(|| faults.pop().map_or(Stop::Exhausted, stop))
    }

    /// Calls a function for the instances in `context`. If it `is_pure`, it may change only objects of its own.
    pub fn run(
        &mut self,
        function: FunctionId,
        arguments: &[Value],
        memory: &Memory,
        context: Set,
        is_pure: bool,
        steps: u64,
    ) -> Result<Evaluation, Stop> {
        self.next_object = memory.len().max(GLOBALS + 1 + self.program.sites.len());
        self.first_new_object = self.next_object;
        self.protected = if is_pure { self.next_object } else { 0 };
        (self.context, self.steps_left, self.faults, self.reads) = (context, steps, Vec::new(), Vec::new());
        let result = self.program.functions[function].results.first().filter(|_| is_pure);
        let returned = self.activate(function, arguments, memory.clone())?.and_then(|mut path| {
            let value = result.map_or(Value::Known(0), |&result| path.locals[self.plan.slots[result]]);
            Some((self.known(&mut path, value, uninitialised).ok()?, path.memory))
        });
        let (mut faults, mut reads) = (std::mem::take(&mut self.faults), std::mem::take(&mut self.reads));
        faults.iter_mut().for_each(|fault| fault.set = self.values.sets.and(fault.set, context));
        reads.sort_unstable();
        reads.dedup();
        Ok(Evaluation { returned, faults, reads })
    }

    /// Gives the path at the function's exit.
    fn activate(&mut self, id: FunctionId, arguments: &[Value], memory: Memory) -> Result<Option<Path>, Stop> {
        let (program, function) = (self.program, &self.program.functions[id]);
        let mut locals = vec![Value::Unknown; self.plan.frame_sizes[id]];
        for (&parameter, &argument) in
            function.parameters.iter().zip(arguments.iter().chain(std::iter::repeat(&Value::Known(0))))
        {
            locals[self.plan.slots[parameter]] = argument;
        }
        let mut next = Some((function.entry, Path { guard: Set::ALL, locals, memory, allocas: Vec::new() }));
        let (mut agenda, mut returned) = (Agenda::new(), None);
        while let Some((location, mut path)) = next.take().or_else(|| Some(agenda.pop_first()?.1)) {
            self.cancel.check()?;
            self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| self.endless(id))?;
            let outgoing = &program.locations[location].outgoing;
            let Some(&first) = outgoing.first() else {
                if location == function.exit || id == program.start {
                    match &mut returned {
                        Some(earlier) => self.merge(earlier, path),
                        None => returned = Some(path),
                    }
                }
                continue;
            };
            self.edge = first;
            let taken = match &program.edges[first].op {
                Op::Assume { condition, .. } => self.branch(&mut path, condition, outgoing, &mut agenda),
                op => self.perform(&mut path, op).map(|()| first),
            };
            match taken {
                Ok(edge) if agenda.is_empty() => next = Some((program.edges[edge].to, path)),
                Ok(edge) => self.enqueue(&mut agenda, edge, path),
                Err(Break::Dead) => {}
                Err(Break::Stop(stop)) => return Err(stop),
            }
        }
        if let Some(path) = &mut returned {
            for object in std::mem::take(&mut path.allocas) {
                path.memory.get_mut(object).is_live = Value::Known(0);
            }
        }
        Ok(returned)
    }

    fn endless(&self, function: FunctionId) -> Stop {
        Stop::Incomplete(format!("{} may not end on every instance", self.program.functions[function].name))
    }

    fn enqueue(&mut self, agenda: &mut Agenda, edge: EdgeId, path: Path) {
        let edge = &self.program.edges[edge];
        match agenda.entry(self.plan.turn(edge)) {
            Entry::Vacant(vacant) => _ = vacant.insert((edge.to, path)),
            Entry::Occupied(waiting) => self.merge(&mut waiting.into_mut().1, path),
        }
    }

    fn merge(&mut self, path: &mut Path, other: Path) {
        for (ours, theirs) in path.locals.iter_mut().zip(other.locals).filter(|(ours, theirs)| **ours != *theirs) {
            *ours = self.values.choose(&[(path.guard, *ours), (other.guard, theirs)]);
        }
        path.memory.merge(&mut self.values, path.guard, &other.memory, other.guard);
        path.allocas.extend(other.allocas);
        path.allocas.sort_unstable();
        path.allocas.dedup();
        path.guard = self.values.sets.or(path.guard, other.guard);
    }

    /// Gives the edge that the path takes. The instances that take the other one go on the agenda.
    fn branch(&mut self, path: &mut Path, condition: &Expr, edges: &[EdgeId], agenda: &mut Agenda) -> Flow<EdgeId> {
        let program = self.program;
        let edge_for = |outcome: bool| {
            edges
                .iter()
                .copied()
                .find(|&edge| matches!(program.edges[edge].op, Op::Assume { holds, .. } if holds == outcome))
        };
        let value = self.evaluate(path, condition)?;
        let outcome = match if self.guide.is_some() { self.narrow(path, value) } else { value } {
            Value::Known(bits) => bits != 0,
            _ => {
                let (scope, sides) = (self.scope(path), [0, 1].map(|bit| self.values.where_is(value, Some(bit))));
                match self.first_ruled_out(scope, &sides) {
                    Some(side) => side == 0,
                    None => {
                        let [fails, holds] = sides.map(|side| self.values.sets.and(path.guard, side));
                        if fails != Set::EMPTY && holds != Set::EMPTY {
                            let other = Path { guard: fails, ..path.clone() };
                            match edge_for(false) {
                                Some(edge) => self.enqueue(agenda, edge, other),
                                None => _ = self.fail(&other, Trouble::Crash),
                            }
                            path.guard = holds;
                        }
                        holds != Set::EMPTY
                    }
                }
            }
        };
        let edge = edge_for(outcome).ok_or_else(|| self.fail(path, Trouble::Crash))?;
        self.guide.iter_mut().for_each(|guide| guide.trail.pass(edge));
        Ok(edge)
    }

    fn perform(&mut self, path: &mut Path, op: &Op) -> Flow<()> {
        match op {
            Op::Skip | Op::Mark(_) => Ok(()),
            Op::Assign { target, value } => {
                let value = self.evaluate(path, value)?;
                self.assign(path, *target, value)
            }
            Op::Havoc { choice: Choice::Result(function) | Choice::Library(function), .. } => {
                Err(self.fail(path, Trouble::Unsupported(format!("the arbitrary result of {function}"))))
            }
            Op::Havoc { choice: Choice::Interference(what), .. } => {
                Err(self.fail(path, Trouble::Unsupported(what.clone())))
            }
            // No read of an unknown value is followed, which is stricter than any shadow.
            Op::SetShadow { address, bits: Expr { kind: ExprKind::Const(1..), .. }, size } => {
                self.fill(path, address, None, size)
            }
            Op::SetShadow { .. } => Ok(()),
            Op::Havoc { target, .. } => self.assign(path, *target, Value::Unknown),
            Op::Store { address, value } => {
                let (address, stored) = (self.evaluate(path, address)?, self.evaluate(path, value)?);
                self.store(path, address, value.ty, stored)
            }
            Op::Copy { destination, source, size } => self.copy(path, destination, source, size),
            Op::Fill { destination, byte, size } => self.fill(path, destination, byte.as_ref(), size),
            Op::Allocate { target, site, size, zeroed } => {
                let (size, storage) = (self.single(path, size)? as u64, &self.program.sites[*site].storage);
                let object = self.next_object;
                self.next_object += 1;
                path.memory.insert(object, Object::new(size, *storage == Storage::Heap, zeroed.then(Default::default)));
                path.allocas.extend((*storage == Storage::Alloca).then_some(object));
                self.assign(path, *target, Value::Known(pointer(object, 0)))
            }
            Op::Release { pointer } => {
                self.release(path, path.locals[self.plan.slots[*pointer]]);
                Ok(())
            }
            Op::Free { pointer } => self.free(path, pointer),
            Op::Call(call) => self.call(path, call),
            Op::Unsupported(what) => Err(self.fail(path, Trouble::Unsupported(what.clone()))),
            Op::Undefined(..) | Op::Halt(_) | Op::Violation(_) => Err(self.fail(path, Trouble::Crash)),
            Op::Assume { .. } => unreachable!("a condition is a branch"),
            Op::Thread(_) => unreachable!("a program with threads is refused"),
        }
    }

    /// The callee's guards start afresh, so what it works out does not depend on how large the caller's guard is.
    fn call(&mut self, path: &mut Path, call: &Call) -> Flow<()> {
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.evaluate(path, argument)).try_collect()?;
        if self.depth == DEEPEST_CALL {
            return Err(Break::Stop(self.endless(call.callee)));
        }
        let (outer, edge, earlier_faults) = (self.context, self.edge, self.faults.len());
        (self.context, self.depth) = (self.scope(path), self.depth + 1);
        let returned = self.activate(call.callee, &arguments, std::mem::take(&mut path.memory));
        (self.context, self.edge, self.depth) = (outer, edge, self.depth - 1);
        let sets = &mut self.values.sets;
        let lost = sets.union(&self.faults[earlier_faults..].iter().map(|fault| fault.set).collect_vec());
        self.faults[earlier_faults..].iter_mut().for_each(|fault| fault.set = sets.and(fault.set, path.guard));
        let rest = sets.not(lost);
        path.guard = sets.and(path.guard, rest);
        let exit = returned.map_err(Break::Stop)?.filter(|_| path.guard != Set::EMPTY).ok_or(Break::Dead)?;
        path.memory = exit.memory;
        for (&target, &result) in call.results.iter().zip(&self.program.functions[call.callee].results) {
            let value = self.known(path, exit.locals[self.plan.slots[result]], uninitialised)?;
            let value = self.within_bounds(value);
            self.assign(path, target, value)?;
        }
        Ok(())
    }

    /// A count of nodes has far fewer outcomes within the bounds than the skeleton alone allows.
    fn within_bounds(&mut self, value: Value) -> Value {
        let Value::Cases(_) = value else { return value };
        let (cases, sets) = (self.values.cases(value), &mut self.values.sets);
        if cases.len() <= 2 || cases.iter().any(|&(_, set)| sets.kinds(set) != 0) {
            return value;
        }
        let is_possible = |&(_, set): &_| {
            let region = Region::default().with(sets, set);
            !self.space.rules_out(sets, &region, 0)
        };
        let possible = cases.iter().copied().filter(is_possible).collect_vec();
        if possible.len() == cases.len() { value } else { self.values.of_cases(possible) }
    }

    /// The result has no unknown outcome.
    pub(super) fn evaluate(&mut self, path: &mut Path, expr: &Expr) -> Flow<Value> {
        let (operator, left, right) = match &expr.kind {
            ExprKind::Const(bits) => return Ok(Value::Known(*bits)),
            ExprKind::Address(site) => return Ok(Value::Known(pointer(GLOBALS + 1 + site.index(), 0))),
            ExprKind::Var(variable) => {
                let value = self.variable(path, *variable);
                return self.known(path, value, uninitialised);
            }
            ExprKind::Load(address) => {
                let address = self.evaluate(path, address)?;
                let value = self.load(path, address, expr.ty)?;
                return self.known(path, value, uninitialised);
            }
            ExprKind::Unary(UnaryOp::Shadow, _) => return Ok(Value::Known(0)),
            ExprKind::Unary(op, operand) if operand.ty == Ty::Pointer => return self.inspect(path, *op, operand),
            ExprKind::Unary(op, operand) => (Operator::Unary(*op, operand.ty), operand, None),
            ExprKind::Cast(operand) => (Operator::Cast(operand.ty, expr.ty), operand, None),
            ExprKind::Binary(op, left, right) => (Operator::Binary(*op, left.ty, right.ty), left, Some(right)),
            ExprKind::Offset { pointer, index, scale } => (Operator::Offset { scale: *scale }, pointer, Some(index)),
        };
        let first = self.evaluate(path, left)?;
        let second = right.map_or(Ok(Value::Known(0)), |right| self.evaluate(path, right))?;
        if let Operator::Binary(BinaryOp::Equal | BinaryOp::NotEqual, Ty::Pointer, _) = operator
            && self.program.is_strict()
        {
            self.require_other_address(path, first, second)?;
            self.require_other_address(path, second, first)?;
        }
        let result = self.values.apply(operator, first, second);
        self.known(path, result, || match left.ty {
            Ty::Pointer => Trouble::Unsupported("a use of an object's address as a number".into()),
            _ => Trouble::Crash,
        })
    }
}

pub(super) fn uninitialised() -> Trouble {
    Trouble::Unsupported("a read of an uninitialised value".into())
}
