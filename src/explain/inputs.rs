//! A counterexample's inputs in the source's terms.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::text::{buffer, with_indices};
use super::violation::{is_own, own_edges};
use crate::kernel::exec::{Input, ObjectId, Observer, Request, State, Value};
use crate::kernel::program::{Choice, EdgeId, Expr, ExprKind, Op, Program, Role, Ty, VarId};

/// Beyond this many, nobody reads the list.
const MOST_DESCRIBED_INPUTS: usize = 10_000;
/// The same for the bytes of one buffer.
const MOST_DESCRIBED_BYTES: usize = 4096;

/// One arbitrary choice. The adjacent bytes that one edge reads of one aligned word count as one, and so do adjacent
/// bytes that are read one by one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct DescribedInput {
    /// Where the value comes from: `__VERIFIER_nondet_int()`, `uninitialised x`, `bytes 4 to 7 of table`.
    pub source: String,
    /// The C expression that a function's result is at once assigned to.
    pub assigned_to: Option<String>,
    pub value: String,
    /// The user's edge that makes the choice, or else the one that first reads it.
    pub edge: EdgeId,
}

/// An object, and the execution of a fill if the bytes are not those that it began with.
type Buffer = (ObjectId, Option<(EdgeId, u64)>);

pub(super) struct Describer<'p> {
    program: &'p Program,
    inputs: Vec<DescribedInput>,
    /// The bytes that the current edge has read so far, from this offset on.
    word: Option<(Buffer, u64, Vec<u8>)>,
    /// The bytes that were read one by one, and the input that holds their place.
    buffers: FxHashMap<Buffer, (usize, BTreeMap<u64, u8>)>,
    /// The user's edge that is under way while the library runs.
    library_call: Option<EdgeId>,
    /// The user's edge for the latest execution of each fill.
    fills: FxHashMap<EdgeId, EdgeId>,
    /// The edge that reads the word.
    reader: EdgeId,
    /// The variable that holds the last input, while that may still be assigned to something.
    carrier: Option<VarId>,
}

impl<'p> Describer<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (inputs, word, buffers, library_call, fills, carrier) = Default::default();
        Self { program, inputs, word, buffers, library_call, fills, reader: EdgeId::new(0), carrier }
    }

    pub fn finish(mut self) -> Vec<DescribedInput> {
        self.end_word();
        let mut buffers: FxHashMap<_, _> =
            self.buffers.into_iter().map(|((object, _), (at, bytes))| (at, (object, bytes))).collect();
        let mut all = Vec::new();
        for (position, input) in self.inputs.into_iter().enumerate() {
            let Some((object, bytes)) = buffers.remove(&position) else {
                all.push(input);
                continue;
            };
            for run in bytes.into_iter().collect_vec().chunk_by(|a, b| a.0 + 1 == b.0) {
                let shown = run.iter().take(MOST_DESCRIBED_BYTES).map(|pair| pair.1).collect_vec();
                let value = match shown[..] {
                    [only] => only.to_string(),
                    _ => buffer(&shown) + if run.len() > shown.len() { " …" } else { "" },
                };
                let source = name_bytes(self.program, object, run[0].0, run.len());
                all.push(DescribedInput { source, value, ..input.clone() });
            }
        }
        all.truncate(MOST_DESCRIBED_INPUTS);
        all
    }

    fn add(&mut self, source: String, value: Value, edge: EdgeId) {
        let edge = self.library_call.filter(|_| !is_own(self.program, edge)).unwrap_or(edge);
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
            Choice::External if self.program.variables[*target].declaration.is_none() => "a volatile read".into(),
            Choice::External => format!("external {name}"),
        };
        self.add(source, value, edge);
    }

    fn add_byte(&mut self, buffer: Buffer, offset: u64, input: Input) {
        let begins_word = offset.is_multiple_of(self.program.sites[buffer.0.site].alignment.clamp(1, 16));
        let goes_on =
            |(last, start, bytes): &(Buffer, u64, Vec<u8>)| *last == buffer && start + bytes.len() as u64 == offset;
        if begins_word || !self.word.as_ref().is_some_and(goes_on) {
            self.end_word();
        }
        self.word.get_or_insert((buffer, offset, Vec::new())).2.push(input.value.bits as u8);
        self.reader = input.edge;
    }

    fn end_word(&mut self) {
        let Some((buffer @ (object, fill), start, bytes)) = self.word.take() else { return };
        if let [byte] = bytes[..] {
            let (position, known) = self.buffers.entry(buffer).or_insert((self.inputs.len(), BTreeMap::new()));
            known.insert(start, byte);
            if *position < self.inputs.len() {
                return;
            }
        }
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let edge = fill.and_then(|(fill, _)| self.fills.get(&fill).copied()).unwrap_or(self.reader);
        let value = Value { ty: Ty::Int { bits: 128, signed: false }, bits };
        self.add(name_bytes(self.program, object, start, bytes.len()), value, edge);
    }

    /// Follows the last input through conversions and temporaries to the first thing that the source names.
    fn follow(&mut self, carrier: VarId, edge: EdgeId, state: &State) {
        let edge = &self.program.edges[edge];
        let carries = match &edge.op {
            Op::Havoc { target, .. } => *target == carrier,
            Op::Assign { value, .. } | Op::Store { value, .. } => is_conversion_of(value, carrier),
            _ => false,
        };
        let name = match edge.origin.as_ref().map(|origin| &origin.role) {
            // The checks of a store come between its value and itself.
            Some(Role::Plain) | None if !carries && !matches!(edge.op, Op::Call(_) | Op::Store { .. }) => {
                return self.carrier = Some(carrier).filter(|carrier| !edge.op.targets().contains(carrier));
            }
            _ if !carries => return,
            Some(Role::Write(name)) => name,
            Some(Role::Declaration(declaration)) => &self.program.declarations[*declaration].name,
            _ => {
                self.carrier = edge.op.targets().first().copied();
                return;
            }
        };
        if let Some(input) = self.inputs.last_mut() {
            input.assigned_to = Some(with_indices(name, &edge.op, state));
        }
    }
}

impl Observer for Describer<'_> {
    fn input(&mut self, input: Input) {
        self.carrier = None;
        if self.inputs.len() >= MOST_DESCRIBED_INPUTS {
            return;
        }
        match input.request {
            Request::InitialByte { object, offset } => self.add_byte((object, None), offset, input),
            Request::FilledByte { edge, occurrence, object, offset } => {
                self.add_byte((object, Some((edge, occurrence))), offset, input)
            }
            Request::Value { edge, .. } => {
                self.end_word();
                self.add_havoc(edge, input.value);
            }
            Request::Address(object) => {
                self.end_word();
                self.add(format!("the address of {}", object.describe(self.program)), input.value, input.edge);
            }
        }
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        self.end_word();
        match self.program.edges[edge].op {
            Op::Call(_) if is_own(self.program, edge) => self.library_call = Some(edge),
            Op::Fill { byte: None, .. } => {
                self.fills.extend(own_edges(self.program, edge, state).next().map(|own| (edge, own)))
            }
            _ => {}
        }
        if let Some(carrier) = self.carrier.take() {
            self.follow(carrier, edge, state);
        }
    }
}

fn name_bytes(program: &Program, object: ObjectId, start: u64, count: usize) -> String {
    let name = object.describe(program);
    if count == 1 {
        format!("byte {start} of {name}")
    } else {
        format!("bytes {start} to {} of {name}", start + count as u64 - 1)
    }
}

fn is_conversion_of(expr: &Expr, variable: VarId) -> bool {
    match &expr.kind {
        ExprKind::Var(read) => *read == variable,
        ExprKind::Cast(operand) => is_conversion_of(operand, variable),
        _ => false,
    }
}
