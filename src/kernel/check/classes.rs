//! Which greater values of an input would have given the same run.
//!
//! While a run only copies an input, converts it to other integer types and compares it with constants, it does the same
//! for each value up to the next of those constants or the end of one of those types. Any other use pins the input.

use rustc_hash::FxHashMap;

use crate::kernel::exec::{Input, Observer, Request, State, Value};
use crate::kernel::logic::Range;
use crate::kernel::program::build::bits_of;
use crate::kernel::program::{EdgeId, Expr, ExprKind, Op, Program, Ty, VarId, scalar};

pub(super) struct Classes<'p> {
    program: &'p Program,
    /// Each variable whose value rises with an input that is not pinned. Others may be listed too.
    holders: Vec<(VarId, Held)>,
    found: FxHashMap<Request, Class>,
}

#[derive(Clone, Copy)]
struct Held {
    input: Request,
    value: Value,
}

#[derive(Clone, Copy)]
pub(super) struct Class {
    /// The greater values that pass the same tests as this one did before it was pinned.
    pub room: u128,
    pub is_pinned: bool,
}

impl<'p> Classes<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, holders: Vec::new(), found: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.holders.clear();
        self.found.clear();
    }

    /// An input that was not followed counts as pinned.
    pub fn of(&self, input: Request) -> Class {
        self.found.get(&input).copied().unwrap_or(Class { room: u128::MAX, is_pinned: true })
    }

    /// The run has evaluated the edge's expressions.
    pub fn pass(&mut self, edge: EdgeId) {
        let (program, mut copies) = (self.program, Vec::new());
        match &program.edges[edge].op {
            Op::Assign { target, value } => copies.push((*target, self.follow(value))),
            Op::Call(call) => {
                let parameters = program.functions[call.callee].parameters.iter().copied();
                copies.extend(parameters.zip(&call.arguments).map(|(target, value)| (target, self.follow(value))));
            }
            op => op.expressions().into_iter().for_each(|operand| self.consume(operand)),
        }
        self.assign(copies);
    }

    fn assign(&mut self, copies: Vec<(VarId, Option<Held>)>) {
        for (target, held) in copies {
            self.holders.retain(|holder| holder.0 != target);
            self.holders.extend(held.map(|held| (target, held)));
        }
    }

    /// The input that the expression's value rises with.
    fn follow(&mut self, expr: &Expr) -> Option<Held> {
        match &expr.kind {
            ExprKind::Var(variable) => return self.holder(*variable),
            ExprKind::Cast(operand) if let Ty::Int { bits: ..=64, .. } = expr.ty => {
                let Held { input, value } = self.follow(operand)?;
                let bits = scalar::cast(value.ty, expr.ty, value.bits).expect("an integer converts to any other");
                return Some(self.hold(input, Value { ty: expr.ty, bits }));
            }
            ExprKind::Binary(op, a, b)
                if op.is_comparison()
                    && let Some(limit) = bits_of(a).or(bits_of(b)) =>
            {
                let Held { input, value } = self.follow(a).or_else(|| self.follow(b))?;
                let gap = scalar::number(limit, value.ty) - scalar::number(value.bits, value.ty);
                self.limit(input, if gap < 0 { i128::MAX } else { (gap - 1).max(0) });
            }
            _ => expr.operands().for_each(|operand| self.consume(operand)),
        }
        None
    }

    fn holder(&self, variable: VarId) -> Option<Held> {
        self.holders.iter().find(|holder| holder.0 == variable).map(|holder| holder.1)
    }

    /// The class ends where this value would wrap.
    fn hold(&mut self, input: Request, value: Value) -> Held {
        let greatest = Range::of_type(value.ty.bits(self.program.machine), value.ty.is_signed()).high;
        self.limit(input, greatest - scalar::number(value.bits, value.ty));
        Held { input, value }
    }

    fn limit(&mut self, input: Request, room: i128) {
        let class = self.found.entry(input).or_insert(Class { room: u128::MAX, is_pinned: false });
        class.room = class.room.min(room as u128);
    }

    fn consume(&mut self, expr: &Expr) {
        if let Some(held) = self.follow(expr) {
            self.pin(|input| input == held.input);
        }
    }

    fn pin(&mut self, is_chosen: impl Fn(Request) -> bool) {
        for (_, held) in self.holders.extract_if(.., |holder| is_chosen(holder.1.input)) {
            self.found.entry(held.input).and_modify(|class| class.is_pinned = true);
        }
    }
}

impl Observer for Classes<'_> {
    fn input(&mut self, Input { request, value, .. }: Input) {
        if let (Request::Value { edge, .. }, Ty::Int { bits: ..=64, .. }) = (request, value.ty)
            && !self.program.has_threads
        {
            let held = self.hold(request, value);
            self.assign(vec![(self.program.edges[edge].op.targets()[0], Some(held))]);
        }
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        if self.holders.is_empty() {
            return;
        }
        // A recursive call saves variables and later restores them, out of sight.
        let callee =
            |edge: EdgeId| if let Op::Call(call) = &self.program.edges[edge].op { Some(call.callee) } else { None };
        if callee(edge).is_some() && state.calls().filter(|&call| callee(call) == callee(edge)).nth(1).is_some() {
            self.pin(|_| true);
        }
        self.pass(edge);
    }

    fn returned(&mut self, edge: EdgeId, _: &State) {
        let Op::Call(call) = &self.program.edges[edge].op else { return };
        let results = call.results.iter().zip(&self.program.functions[call.callee].results);
        self.assign(results.map(|(&target, &result)| (target, self.holder(result))).collect());
    }

    fn leap(&mut self, _: u64) {
        self.pin(|_| true);
    }
}
