//! Shared Boolean gates over a SAT solver. A gate gets its clauses (Tseitin, 1968) only once a query depends on it.

use std::ops::Not;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::kernel::logic::Meter;
use crate::task::Stop;
use crate::tuning::MOST_GATES;

/// A gate's index, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Gate {
    Input(u32),
    All(SmallVec<[Bit; 2]>),
    Xor(Bit, Bit),
    Ite(Bit, Bit, Bit),
    Majority(Bit, Bit, Bit),
}

pub(super) struct Circuit<'m> {
    meter: &'m Meter<'m>,
    sat: cadical::Solver<Watch<'m>>,
    /// Each gate with its literal in the solver, or 0 if it has none yet.
    gates: IndexMap<Gate, i32, FxBuildHasher>,
    variables: i32,
    gates_charged: usize,
    /// The values, under the last model, of gates that the solver does not know.
    computed: FxHashMap<usize, bool>,
}

struct Watch<'m> {
    meter: &'m Meter<'m>,
    conflict_effort: u64,
}

impl cadical::Callbacks for Watch<'_> {
    fn terminate(&mut self) -> bool {
        self.meter.charge(3).is_err()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.meter.add(self.conflict_effort);
    }
}

impl Bit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub fn flipped_if(self, flips: bool) -> Self {
        Self(self.0 ^ u32::from(flips))
    }

    fn gate(self) -> usize {
        self.0 as usize / 2
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        self.flipped_if(true)
    }
}

impl<'m> Circuit<'m> {
    pub fn new(meter: &'m Meter<'m>) -> Self {
        meter.add(60);
        let gates = [(Gate::All(SmallVec::new()), 0)].into_iter().collect();
        Self {
            meter,
            sat: cadical::Solver::new(),
            gates,
            variables: 0,
            gates_charged: 0,
            computed: FxHashMap::default(),
        }
    }

    /// The number of gates that the solver knows.
    pub fn size(&self) -> usize {
        self.variables as usize
    }

    pub fn input(&mut self) -> Bit {
        self.gate(Gate::Input(self.gates.len() as u32))
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            (Bit::TRUE, other) => other,
            (Bit::FALSE, _) => Bit::FALSE,
            _ if a == b => a,
            _ if a == !b => Bit::FALSE,
            (a, b) => self.gate(Gate::All([a, b].into())),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let mut bits: SmallVec<[Bit; 2]> = bits.into_iter().filter(|&bit| bit != Bit::TRUE).collect();
        bits.sort_unstable();
        bits.dedup();
        match bits[..] {
            [Bit::FALSE, ..] => Bit::FALSE,
            [only] => only,
            _ if bits.windows(2).any(|pair| pair[0] == !pair[1]) => Bit::FALSE,
            _ => self.gate(Gate::All(bits)),
        }
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let flips = a.is_negated() != b.is_negated();
        let (a, b) = (Bit(a.0 & !1), Bit(b.0 & !1));
        let result = match (a.min(b), a.max(b)) {
            _ if a == b => Bit::FALSE,
            (Bit::TRUE, other) => !other,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        result.flipped_if(flips)
    }

    pub fn ite(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match () {
            () if condition.is_negated() => self.ite(!condition, otherwise, then),
            () if condition == Bit::TRUE || then == otherwise => then,
            () if then.is_negated() => !self.ite(condition, !then, !otherwise),
            () if then == Bit::TRUE || then == condition => self.or(condition, otherwise),
            () if otherwise == Bit::FALSE || otherwise == condition => self.and(condition, then),
            () if otherwise == Bit::TRUE || otherwise == !condition => self.or(!condition, then),
            () if then == !otherwise => self.xor(condition, otherwise),
            () => self.gate(Gate::Ite(condition, then, otherwise)),
        }
    }

    pub fn majority(&mut self, mut bits: [Bit; 3]) -> Bit {
        bits.sort_unstable();
        match bits {
            [Bit::TRUE, b, c] => self.or(b, c),
            [Bit::FALSE, b, c] => self.and(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [a, b, c] if a.is_negated() => !self.gate(Gate::Majority(!a, !b, !c)),
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    pub fn require_any(&mut self, bits: &[Bit]) {
        let clause: SmallVec<[i32; 4]> = bits.iter().map(|&bit| self.literal(bit)).collect();
        self.sat.add_clause(clause);
    }

    pub fn require_equal(&mut self, a: Bit, b: Bit) {
        if a != b {
            self.require_any(&[!a, b]);
            self.require_any(&[a, !b]);
        }
    }

    /// Charges for the gates that were made since the last call.
    pub fn charge(&mut self) -> Result<(), Stop> {
        let units = (self.gates.len() - self.gates_charged) / 8;
        self.gates_charged += 8 * units;
        if self.gates.len() > MOST_GATES {
            return Err(Stop::Incomplete("the formula is too large".into()));
        }
        self.meter.charge(units as u64)
    }

    pub fn is_satisfiable(&mut self, assumptions: &[Bit]) -> Result<bool, Stop> {
        let literals: Vec<i32> = assumptions.iter().map(|&bit| self.literal(bit)).collect();
        let size = self.variables as u64;
        self.meter.charge(5 + size / 16)?;
        self.computed.clear();
        self.sat.set_callbacks(Some(Watch { meter: self.meter, conflict_effort: 15 + size.isqrt() * 2 / 3 }));
        self.sat.solve_with(literals).ok_or_else(|| self.meter.cancel.check().err().unwrap_or(Stop::Exhausted))
    }

    /// Whether the last refutation used this assumption.
    pub fn is_in_core(&mut self, assumption: Bit) -> bool {
        let literal = self.literal(assumption);
        self.sat.failed(literal)
    }

    /// The value in the last model, which lasts until a clause is added.
    pub fn value(&mut self, bit: Bit) -> bool {
        let literal = self.gates[bit.gate()];
        let value = match literal {
            0 => self.compute(bit.gate()),
            _ => self.sat.value(literal.abs()) == Some(literal > 0),
        };
        value != bit.is_negated()
    }

    fn compute(&mut self, index: usize) -> bool {
        if index == 0 {
            return true;
        }
        if let Some(&value) = self.computed.get(&index) {
            return value;
        }
        let value = match self.definition(index) {
            Gate::Input(_) => return false,
            Gate::All(bits) => bits.into_iter().all(|bit| self.value(bit)),
            Gate::Xor(a, b) => self.value(a) != self.value(b),
            Gate::Ite(condition, a, b) => {
                let branch = if self.value(condition) { a } else { b };
                self.value(branch)
            }
            Gate::Majority(a, b, c) => [a, b, c].into_iter().filter(|&bit| self.value(bit)).count() >= 2,
        };
        self.computed.insert(index, value);
        value
    }

    fn gate(&mut self, gate: Gate) -> Bit {
        let entry = self.gates.entry(gate);
        let bit = Bit(2 * entry.index() as u32);
        entry.or_insert(0);
        bit
    }

    fn definition(&self, index: usize) -> Gate {
        self.gates.get_index(index).expect("bits name gates").0.clone()
    }

    /// Gives the solver the gate and all that it depends on.
    fn literal(&mut self, bit: Bit) -> i32 {
        let (mut pending, before) = (Vec::new(), self.variables);
        let root = self.name(bit, &mut pending);
        while let Some(index) = pending.pop() {
            let (gate, out) = (self.definition(index), self.gates[index]);
            let mut name = |bit| self.name(bit, &mut pending);
            match gate {
                Gate::Input(_) => {}
                Gate::All(bits) => {
                    let inputs: SmallVec<[i32; 4]> = bits.into_iter().map(name).collect();
                    inputs.iter().for_each(|&input| self.sat.add_clause([-out, input]));
                    self.sat.add_clause(inputs.iter().map(|input| -input).chain([out]));
                }
                Gate::Xor(a, b) => {
                    let (a, b) = (name(a), name(b));
                    self.add([[-a, -b, -out], [a, b, -out], [a, -b, out], [-a, b, out]]);
                }
                Gate::Ite(c, a, b) => {
                    let (c, a, b) = (name(c), name(a), name(b));
                    self.add([[-c, -a, out], [-c, a, -out], [c, -b, out], [c, b, -out], [a, b, -out], [-a, -b, out]]);
                }
                Gate::Majority(a, b, c) => {
                    let (a, b, c) = (name(a), name(b), name(c));
                    self.add([[a, b, -out], [a, c, -out], [b, c, -out], [-a, -b, out], [-a, -c, out], [-b, -c, out]]);
                }
            }
        }
        self.meter.add((self.variables - before) as u64 * 3 / 2);
        root
    }

    fn add<const N: usize>(&mut self, clauses: [[i32; 3]; N]) {
        clauses.into_iter().for_each(|clause| self.sat.add_clause(clause));
    }

    /// CaDiCaL tries true first. Negated variables make it try zeros, which keeps the numbers in models small.
    fn name(&mut self, bit: Bit, pending: &mut Vec<usize>) -> i32 {
        let literal = &mut self.gates[bit.gate()];
        if *literal == 0 {
            self.variables += 1;
            *literal = -self.variables;
            pending.push(bit.gate());
        }
        if bit.is_negated() { -*literal } else { *literal }
    }
}
