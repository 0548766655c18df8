//! A counterexample's inputs in the source's terms.

use crate::kernel::exec::{Input, ObjectId, Observer, Request, State, Value};
use crate::kernel::program::{Choice, EdgeId, Expr, ExprKind, Op, Program, Role, Ty, VarId};

/// Beyond this many, nobody reads the list.
const MOST_DESCRIBED_INPUTS: usize = 10_000;

/// One arbitrary choice. The adjacent bytes that one edge reads of one aligned word count as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct DescribedInput {
    /// Where the value comes from: `__VERIFIER_nondet_int()`, `uninitialised x`, `bytes 4 to 7 of table`.
    pub source: String,
    /// The C expression that a function's result is at once assigned to.
    pub assigned_to: Option<String>,
    pub value: String,
    /// The havoc, or else the edge that first read the input.
    pub edge: EdgeId,
}

pub(super) struct Describer<'p> {
    program: &'p Program,
    inputs: Vec<DescribedInput>,
    /// The bytes that the current edge has read so far, from this offset on.
    bytes: Option<(ObjectId, u64, Vec<u8>)>,
    /// The variable that holds the last input, while that may still be assigned to something.
    carrier: Option<VarId>,
}

impl<'p> Describer<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, inputs: Vec::new(), bytes: None, carrier: None }
    }

    pub fn finish(self) -> Vec<DescribedInput> {
        self.inputs
    }

    fn add(&mut self, source: String, value: Value, edge: EdgeId) {
        self.inputs.push(DescribedInput { source, assigned_to: None, value: value.describe(self.program), edge });
    }

    fn add_havoc(&mut self, edge: EdgeId, value: Value) {
        let Op::Havoc { target, choice } = &self.program.edges[edge].op else { return };
        let name = &self.program.variables[*target].name;
        let source = match choice {
            Choice::Result(function) | Choice::Approximation(function) => {
                self.carrier = Some(*target);
                format!("{function}()")
            }
            Choice::Library(function) | Choice::Interference(function) => format!("a choice of {function}"),
            Choice::Uninitialised => format!("uninitialised {name}"),
            Choice::Parameter => format!("parameter {name}"),
            Choice::External => format!("external {name}"),
        };
        self.add(source, value, edge);
    }

    fn add_byte(&mut self, object: ObjectId, offset: u64, input: Input) {
        let begins_word = offset.is_multiple_of(self.program.sites[object.site].alignment.clamp(1, 16));
        let (start, mut bytes) = match self.bytes.take() {
            Some((last, start, bytes)) if last == object && start + bytes.len() as u64 == offset && !begins_word => {
                self.inputs.pop();
                (start, bytes)
            }
            _ => (offset, Vec::new()),
        };
        bytes.push(input.value.bits as u8);
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let name = object.describe(self.program);
        let source = if start == offset {
            format!("byte {start} of {name}")
        } else {
            format!("bytes {start} to {offset} of {name}")
        };
        self.add(source, Value { ty: Ty::Int { bits: 128, signed: false }, bits }, input.edge);
        self.bytes = Some((object, start, bytes));
    }

    /// Follows the last input through conversions and temporaries to the first thing that the source names.
    fn follow(&mut self, carrier: VarId, edge: EdgeId) {
        let edge = &self.program.edges[edge];
        let carries = match &edge.op {
            Op::Havoc { target, .. } => *target == carrier,
            Op::Assign { value, .. } | Op::Store { value, .. } => is_conversion_of(value, carrier),
            _ => false,
        };
        let name = match edge.origin.as_ref().map(|origin| &origin.role) {
            _ if !carries => return,
            Some(Role::Write(name)) => name,
            Some(Role::Declaration(declaration)) => &self.program.declarations[*declaration].name,
            _ => {
                self.carrier = edge.op.targets().first().copied();
                return;
            }
        };
        if let Some(input) = self.inputs.last_mut() {
            input.assigned_to = Some(name.clone());
        }
    }
}

impl Observer for Describer<'_> {
    fn input(&mut self, input: Input) {
        self.carrier = None;
        if self.inputs.len() == MOST_DESCRIBED_INPUTS {
            return;
        }
        match input.request {
            Request::InitialByte { object, offset } | Request::FilledByte { object, offset, .. } => {
                return self.add_byte(object, offset, input);
            }
            Request::Value { edge, .. } => self.add_havoc(edge, input.value),
            Request::Address(object) => {
                self.add(format!("the address of {}", object.describe(self.program)), input.value, input.edge);
            }
        }
        self.bytes = None;
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, _: &State) {
        self.bytes = None;
        if let Some(carrier) = self.carrier.take() {
            self.follow(carrier, edge);
        }
    }
}

fn is_conversion_of(expr: &Expr, variable: VarId) -> bool {
    match &expr.kind {
        ExprKind::Var(read) => *read == variable,
        ExprKind::Cast(operand) => is_conversion_of(operand, variable),
        _ => false,
    }
}
