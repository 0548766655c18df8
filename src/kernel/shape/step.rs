//! Follows the edges from a shape to the next locations at which paths meet.

use std::cell::{OnceCell, RefCell};
use std::ops::Range as Span;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::{Cell, Folding, Header, Life, Object, SHADOW, Shape, Target, Value, numbers, variable_of};
use crate::kernel::exec::holds_its_value;
use crate::kernel::facts::{Calls, Liveness};
use crate::kernel::logic::{Meter, Range};
use crate::kernel::passes::threads::checks;
use crate::kernel::program::{
    Call, EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Program, SiteId, Storage, UnaryOp, VarId,
};
use crate::task::{Label, Stop};

pub(crate) struct Semantics<'p> {
    pub(super) program: &'p Program,
    pub(super) folding: Folding,
    pub(super) checks_leaks: bool,
    calls: Calls,
    has_shadows: bool,
    /// How many edges lead to each location.
    arrivals: IndexVec<LocId, u32>,
    statics: IndexVec<SiteId, OnceCell<Option<Object>>>,
    liveness: IndexVec<FunctionId, OnceCell<Liveness>>,
    holders: RefCell<FxHashMap<VariableAt, bool>>,
}

/// A variable, a location in its function, and the call that is under way there.
type VariableAt = (VarId, LocId, Option<EdgeId>);

/// Why the successors of a shape may not all be safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    /// It may come to a violation, or to what is not modelled.
    Failure,
    Loss,
    /// There are too many objects that cannot be folded.
    Sharing,
    Unsupported(&'static str),
}

/// Trouble at the location, or just after it.
pub(crate) struct Alarm(pub LocId, pub Trouble);

/// What must happen before an edge can be taken. The shape stands for the same states as before.
pub(super) enum Interruption {
    Unfold(Target, u64),
    Split(Slot, Vec<Range>),
    Trouble(Trouble),
}

pub(super) enum Slot {
    Variable(VarId),
    Cell(Target, Span<u64>),
}

pub(super) type Interrupted<T> = Result<T, Interruption>;

/// Those of one function. A recursion that goes deeper is not followed.
const MOST_ACTIVATIONS: usize = 3;
const ANY_ADDRESS: Interruption =
    Interruption::Trouble(Trouble::Unsupported("a write through a pointer that is not known"));

impl<'p> Semantics<'p> {
    pub fn new(program: &'p Program, folding: Folding) -> Self {
        let (mut arrivals, mut has_shadows) = (index_vec![0; program.locations.len()], false);
        for edge in &program.edges {
            arrivals[edge.to] += 1;
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| has_shadows |= matches!(part.kind, ExprKind::Unary(UnaryOp::Shadow, _)));
            }
        }
        Self {
            program,
            folding,
            checks_leaks: checks(program, Label::ValidMemtrack) || checks(program, Label::ValidMemcleanup),
            calls: Calls::of(program),
            has_shadows,
            arrivals,
            statics: index_vec![OnceCell::new(); program.sites.len()],
            liveness: program.functions.iter().map(|_| OnceCell::new()).collect(),
            holders: RefCell::default(),
        }
    }

    pub fn start(&self) -> Shape {
        let (calls, variables, objects) = Default::default();
        Shape { calls, location: self.program.entry().raw(), variables, objects }
    }

    /// Shapes in normal form that cover each state in which a run next comes to where paths meet. `visit` gets the edges.
    pub fn successors(
        &self,
        shape: &Shape,
        meter: &Meter,
        visit: &dyn Fn(EdgeId),
    ) -> Result<Result<Vec<Shape>, Alarm>, Stop> {
        let (mut pending, mut found) = (vec![shape.clone()], Vec::new());
        while let Some(shape) = pending.pop() {
            meter.charge(1 + shape.objects.len() as u64 / 8)?;
            let location = LocId::from_raw(shape.location);
            let mut arrive = |mut shape: Shape, edge: Option<EdgeId>| {
                edge.into_iter().for_each(visit);
                match edge.is_some() && self.arrivals[shape.location as usize] > 1 {
                    true => {
                        meter.add(2 * shape.objects.len() as u64);
                        shape = self.normalise(shape)?;
                        found.push(shape);
                    }
                    false => pending.push(shape),
                }
                Ok(())
            };
            if let Err(trouble) = self.advance(shape, &mut arrive) {
                return Ok(Err(Alarm(location, trouble)));
            }
        }
        Ok(Ok(found))
    }

    /// Hands on the shapes after the next edge, or without an edge the cases that must be told apart first.
    fn advance(
        &self,
        mut shape: Shape,
        arrive: &mut dyn FnMut(Shape, Option<EdgeId>) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let cases = match self.step(&mut shape) {
            Ok([first, second]) => {
                let second = second.map(|way| (shape.clone(), way));
                return first
                    .map(|way| (shape, way))
                    .into_iter()
                    .chain(second)
                    .try_for_each(|(shape, (edge, to))| arrive(Shape { location: to.raw(), ..shape }, Some(edge)));
            }
            Err(Interruption::Trouble(trouble)) => return Err(trouble),
            Err(Interruption::Unfold(target, offset)) => shape.unfold(target, offset)?,
            Err(Interruption::Split(slot, pieces)) => {
                pieces.into_iter().map(|piece| shape.narrowed(&slot, piece)).collect()
            }
        };
        cases.into_iter().try_for_each(|case| arrive(case, None))
    }

    /// Gives up to two edges that a run may take, each with the location that it then is at.
    fn step(&self, shape: &mut Shape) -> Interrupted<[Option<(EdgeId, LocId)>; 2]> {
        let location = LocId::from_raw(shape.location);
        let mut edges = self.program.outgoing(location);
        let Some((id, edge)) = edges.next() else { return Ok([self.leave(shape, location)?, None]) };
        match &edge.op {
            Op::Assume { condition, .. } => {
                let value = self.evaluate(shape, condition)?.constant();
                if value.is_none() {
                    self.ask_for_split(shape, condition, vec![Range::exactly(0), Range::exactly(1)])?;
                }
                let mut ways = self.program.outgoing(location).filter(|(_, edge)| {
                    matches!(edge.op, Op::Assume { holds, .. } if value.is_none_or(|value| (value != 0) == holds))
                });
                Ok([(); 2].map(|()| ways.next().map(|(id, edge)| (id, edge.to))))
            }
            Op::Call(call) if !call.is_spawn => Ok([Some((id, self.enter(shape, id, call)?)), None]),
            Op::Halt(_) => Ok([None, None]),
            op => self.perform(shape, op).map(|()| [Some((id, edge.to)), None]),
        }
    }

    fn perform(&self, shape: &mut Shape, op: &Op) -> Interrupted<()> {
        match op {
            Op::Skip | Op::Mark(_) | Op::Undefined(..) => {}
            Op::Assign { target, .. } if self.is_ignored(*target) => {}
            Op::Assign { target, value } => self.assign(shape, *target, self.evaluate(shape, value)?),
            Op::Havoc { target, .. } => self.assign(shape, *target, Value::Any),
            Op::Store { address, value } => {
                let size = value.ty.bytes(self.program.machine);
                let (address, value) = (self.evaluate(shape, address)?, self.stored(shape, value)?);
                let cells = |size| [value, Value::exactly(0)].map(|value| vec![(0, Cell::new(size, value))]);
                self.write(shape, address, Range::exactly(size.into()), &cells)?;
            }
            Op::Fill { destination, byte, size } => {
                let byte = byte.as_ref().map(|byte| self.stored(shape, byte)).transpose()?;
                let value = byte.filter(|byte| matches!(byte.constant(), Some(0 | -1))).unwrap_or(Value::Any);
                let cells = |size| [value, Value::exactly(0)].map(|value| vec![(0, Cell::new(size, value))]);
                self.write(shape, self.evaluate(shape, destination)?, self.size(shape, size)?, &cells)?;
            }
            Op::Copy { destination, source, size } => {
                let (size, mut cells) = (self.size(shape, size)?, [Vec::new(), Vec::new()]);
                if let Some((target, span)) = self.locate(shape, self.evaluate(shape, source)?, size)
                    && let Some(object) = self.object(shape, target)
                {
                    cells = [
                        object.slice(target, span.clone())?,
                        object.slice(target, span.start + SHADOW..span.end + SHADOW)?,
                    ];
                }
                self.write(shape, self.evaluate(shape, destination)?, size, &|_| cells.clone())?;
            }
            Op::SetShadow { address, bits, size } => self.set_shadow(shape, address, bits, size)?,
            Op::Allocate { target, site, size, zeroed } => {
                let life = match self.program.sites[*site].storage {
                    Storage::Heap => Life::Heap,
                    Storage::Alloca => Life::Alloca(shape.calls.len()),
                    _ => Life::Local,
                };
                let (size, alignment) = (self.size(shape, size)?, self.program.sites[*site].alignment);
                let origin = || {
                    shape
                        .calls
                        .iter()
                        .rev()
                        .take(2)
                        .fold(site.raw().into(), |own: u64, &call| own << 22 ^ u64::from(call))
                };
                let site = self.folding.keeps_sites.then(origin);
                let dead = shape.objects.values_mut().filter(|own| own.header.life.is_over());
                dead.for_each(|own| own.header.life = Life::Over);
                let object =
                    Object::new(Header { life, size, alignment, site, binder: None }, *zeroed, self.has_shadows);
                let start = Value::at(shape.add(Target::Single, object), 0);
                self.assign(shape, *target, start);
            }
            Op::Release { pointer } => {
                let pointer = shape.variables.get(&pointer.raw()).and_then(|value| value.pointer());
                // After a jump past its declaration the variable holds any value, but that is no object's address.
                if let Some(own) = pointer.filter(|own| shape.life(own.target) == Some(Life::Local)) {
                    shape.end_life(own.target)?;
                }
            }
            Op::Free { pointer } => match self.evaluate(shape, pointer)? {
                Value::Pointer(own) if shape.life(own.target) != Some(Life::Heap) => {}
                Value::Pointer(own) if own.offset.constant() == Some(0) => shape.end_life(own.target)?,
                Value::Number(_) => {}
                _ => return Err(ANY_ADDRESS),
            },
            Op::Violation(Label::ValidMemtrack) => self.require_no_loss(shape).map_err(Interruption::Trouble)?,
            _ => return Err(Interruption::Trouble(Trouble::Failure)),
        }
        Ok(())
    }

    fn enter(&self, shape: &mut Shape, edge: EdgeId, call: &Call) -> Interrupted<LocId> {
        if self.activations(shape, call.callee).count() >= MOST_ACTIVATIONS {
            return Err(Interruption::Trouble(Trouble::Unsupported("recursion")));
        }
        let callee = &self.program.functions[call.callee];
        let arguments =
            call.arguments.iter().map(|argument| self.evaluate(shape, argument)).collect::<Interrupted<Vec<_>>>()?;
        self.shift_locals(shape, call.callee, 1);
        callee.parameters.iter().zip(arguments).for_each(|(&parameter, value)| self.assign(shape, parameter, value));
        shape.calls.push(edge.raw());
        Ok(callee.entry)
    }

    /// Returns from the innermost call, if the location is its function's exit.
    fn leave(&self, shape: &mut Shape, location: LocId) -> Interrupted<Option<(EdgeId, LocId)>> {
        let id = self.program.locations[location].function;
        let function = &self.program.functions[id];
        let Some(call) = shape.calls.last().map(|&call| EdgeId::from_raw(call)).filter(|_| location == function.exit)
        else {
            return Ok(None);
        };
        // After an interruption, this goes on with those that still live.
        let life = Life::Alloca(shape.calls.len());
        for root in shape.roots().filter(|own| own.1.header.life == life).map(|own| own.0).collect::<Vec<_>>() {
            shape.end_life(root)?;
        }
        let results: Vec<_> =
            function.results.iter().map(|result| shape.variables.get(&result.raw()).copied()).collect();
        self.shift_locals(shape, id, -1);
        shape.calls.pop();
        for (&target, value) in self.program.edges[call].op.targets().iter().zip(results) {
            self.assign(shape, target, value.unwrap_or(Value::Any));
        }
        Ok(Some((call, self.program.edges[call].to)))
    }

    /// Notes that there is one more activation of the function, or one fewer.
    fn shift_locals(&self, shape: &mut Shape, function: FunctionId, change: i32) {
        let is_local = |key| self.program.variables[variable_of(self.program, key)].function == Some(function);
        let locals: Vec<_> = shape.variables.extract_if(.., |&key, _| is_local(key)).collect();
        let shifted = |(key, value): (u32, _)| {
            Some((key.checked_add_signed(change * self.program.variables.len() as i32)?, value))
        };
        shape.variables.extend(locals.into_iter().filter_map(shifted));
    }

    fn assign(&self, shape: &mut Shape, variable: VarId, value: Value) {
        match value == Value::Any || self.is_ignored(variable) {
            true => shape.variables.remove(&variable.raw()),
            false => shape.variables.insert(variable.raw(), value),
        };
    }

    /// A constant is kept as signed, so that all ones are -1.
    fn stored(&self, shape: &Shape, expr: &Expr) -> Interrupted<Value> {
        let bits = expr.ty.bits(self.program.machine);
        Ok(match self.evaluate(shape, expr)? {
            _ if !bits.is_multiple_of(8) => Value::Any,
            Value::Number(range) if range.constant().is_some() => Value::Number(numbers::wrapped(range, bits, true)),
            value => value,
        })
    }

    fn size(&self, shape: &Shape, size: &Expr) -> Interrupted<Range> {
        let any = Range::of_type(self.program.machine.pointer_bits(), false);
        Ok(if let Value::Number(range) = self.evaluate(shape, size)? { range } else { any })
    }

    /// The object that a write goes to, the bytes that it may touch, and whether it surely touches them all.
    fn destination(
        &self,
        shape: &mut Shape,
        address: Value,
        size: Range,
    ) -> Interrupted<Option<(Target, Span<u64>, bool)>> {
        let pointer = match address {
            Value::Pointer(pointer) => pointer,
            Value::Number(_) => return Ok(None),
            _ => return Err(ANY_ADDRESS),
        };
        let Some(object) = self.object(shape, pointer.target).filter(|own| !own.header.life.is_over()) else {
            return Ok(None);
        };
        let exact = object.span(pointer.offset, size);
        let untouched = (!shape.objects.contains_key(&pointer.target)).then(|| (pointer.target, object.clone()));
        shape.objects.extend(untouched);
        let within = |offset: i128| offset.clamp(0, (SHADOW / 2).into()) as u64;
        let all = within(pointer.offset.low)..within(pointer.offset.high + size.high);
        Ok(Some((pointer.target, exact.clone().unwrap_or(all), exact.is_some())))
    }

    /// `cells` gives the new cells of the bytes and of their shadow, from the number of bytes.
    fn write(
        &self,
        shape: &mut Shape,
        address: Value,
        size: Range,
        cells: &dyn Fn(u64) -> [Vec<(u64, Cell)>; 2],
    ) -> Interrupted<()> {
        let Some((target, span, is_exact)) = self.destination(shape, address, size)? else { return Ok(()) };
        for (shift, mut cells) in
            [0, SHADOW].into_iter().zip(cells(span.end - span.start)).take(1 + usize::from(self.has_shadows))
        {
            let span = span.start + shift..span.end + shift;
            // Zeros stay what they are, wherever more of them are written.
            let is_zero = |cell: &Cell| cell.values == [Value::exactly(0)];
            let writes_zeros = matches!(&cells[..], [(0, only)] if is_zero(only) && only.size == span.end - span.start);
            if is_exact || !(writes_zeros && shape.objects[&target].overlapping(span.clone()).all(|own| is_zero(own.1)))
            {
                cells.retain(|_| is_exact);
                cells.iter_mut().for_each(|own| own.0 += span.start);
                shape.overwrite(target, span, cells)?;
            }
        }
        Ok(())
    }

    fn set_shadow(&self, shape: &mut Shape, address: &Expr, bits: &Expr, size: &Expr) -> Interrupted<()> {
        let (address, value, size) =
            (self.evaluate(shape, address)?, self.stored(shape, bits)?, self.size(shape, size)?);
        let Some((target, span, is_exact)) = self.destination(shape, address, size)? else { return Ok(()) };
        let length = span.end - span.start;
        let fits = length == bits.ty.bytes(self.program.machine) || matches!(value.constant(), Some(0 | -1));
        let cell = (is_exact && fits && self.has_shadows).then(|| (span.start + SHADOW, Cell::new(length, value)));
        shape.overwrite(target, span.start + SHADOW..span.end + SHADOW, Vec::from_iter(cell))
    }

    /// `None` for [`Target::Dead`].
    pub(super) fn object<'a>(&'a self, shape: &'a Shape, target: Target) -> Option<&'a Object> {
        shape.objects.get(&target).or_else(|| {
            let Target::Static(site) = target else { return None };
            let site = SiteId::from_raw(site);
            self.statics[site].get_or_init(|| Object::at_start(&self.program.sites[site], self.has_shadows)).as_ref()
        })
    }

    /// The ghosts of the checks for leaks hold any value here. The shape says more than they do.
    pub(super) fn is_ignored(&self, variable: VarId) -> bool {
        self.program.live_blocks.is_some_and(|first| variable >= first)
    }

    pub(super) fn liveness(&self, function: FunctionId) -> &Liveness {
        self.liveness[function].get_or_init(|| Liveness::of(function, self.program, &self.calls))
    }

    /// Whether the variable surely keeps a block from being lost.
    pub(super) fn holds(&self, shape: &Shape, key: u32) -> bool {
        let (variable, location, call) =
            (variable_of(self.program, key), LocId::from_raw(shape.location), self.call_in(shape, key));
        *self.holders.borrow_mut().entry((variable, location, call)).or_insert_with(|| {
            holds_its_value(self.program, variable, location, call.map(|call| &self.program.edges[call])) == Some(true)
        })
    }
}

impl Shape {
    fn life(&self, target: Target) -> Option<Life> {
        Some(self.objects.get(&target)?.header.life)
    }

    fn narrowed(&self, slot: &Slot, range: Range) -> Self {
        let mut shape = self.clone();
        match slot {
            Slot::Variable(variable) => drop(shape.variables.insert(variable.raw(), Value::Number(range))),
            Slot::Cell(target, span) => {
                let cell = Cell::new(span.end - span.start, Value::Number(range));
                shape.objects.entry(*target).and_modify(|object| object.replace(span.clone(), [(span.start, cell)]));
            }
        }
        shape
    }
}
