//! Formulas as SMT-LIB 2, in the standard theories of bit-vectors, arrays and floats, and Z3 as the judge of that text.
//!
//! Nothing here uses [`super::solver`]'s circuits, lemmas or algebra, so a mistake in those cannot pass both solvers.
//! The two do share the constructors of terms, which simplify, and which expand a read through the stores before it.
//!
//! A term of one bit is a `Bool`, and a map is an array. Each subterm gets one `define-fun`, so the text is linear in
//! the size of the formula.

mod float;
#[cfg(test)]
mod tests;
mod z3;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

pub(crate) use self::z3::z3_refutes;
use super::{Kind, Operator, Symbol, Term, axioms};

/// One of the two ways to read a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Bits(Term),
    /// The number that the bits stand for, in the theory of floats.
    Float(Term),
}

/// How much a script says of its terms.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Detail {
    #[default]
    Exact,
    /// A change of width, a division or a shift is a free constant, which an equation can be solved for. That only adds
    /// models, so `unsat` still holds of the formula.
    Ring,
}

#[derive(Default)]
struct Script {
    detail: Detail,
    commands: String,
    defined: FxHashSet<Node>,
    arrays: FxHashSet<String>,
    has_floats: bool,
}

/// A script that is `unsat` exactly if the formula and its axioms have no model.
pub(crate) fn script(title: &str, formula: Term) -> String {
    let script = Script::of(formula, Detail::Exact);
    let title = title.replace(char::is_control, " ");
    format!("; {title}\n(set-logic {})\n{}(check-sat)\n", script.logic(), script.commands)
}

impl Script {
    fn of(formula: Term, detail: Detail) -> Self {
        let mut script = Self { detail, ..Self::default() };
        script.assert("The formula.", formula);
        for axiom in axioms(&[formula]) {
            script.assert(&format!("Axiom: {}.", axiom.statement), axiom.formula);
        }
        script
    }

    fn logic(&self) -> &'static str {
        match (!self.arrays.is_empty(), self.has_floats) {
            (false, false) => "QF_BV",
            (true, false) => "QF_ABV",
            (false, true) => "QF_BVFP",
            (true, true) => "QF_ABVFP",
        }
    }

    fn assert(&mut self, comment: &str, formula: Term) {
        // Terms can be very deep, so this keeps its own stack.
        let mut pending = vec![(Node::Bits(formula), false)];
        while let Some((node, has_operands)) = pending.pop() {
            match node {
                Node::Bits(term) if has_operands => self.define_bits(term),
                Node::Float(term) if has_operands => self.define_float(term),
                _ if self.defined.insert(node) => {
                    pending.push((node, true));
                    pending.extend(node.operands().into_iter().map(|operand| (operand, false)));
                }
                _ => {}
            }
        }
        self.commands += &format!("; {comment}\n(assert {})\n", name(formula));
    }

    fn define_bits(&mut self, term: Term) {
        let width = term.width();
        let sort = if width == 1 { "Bool".into() } else { format!("(_ BitVec {width})") };
        let binary = |operator: &str, a, b| format!("({operator} {} {})", vector(a), vector(b));
        let value = match term.kind() {
            Kind::Const(_) => return,
            Kind::Symbol(_) => return self.declare(&name(term), &sort),
            Kind::SignExtend(_) | Kind::Concat(..) | Kind::Extract(..) | Kind::Binary(..)
                if self.detail == Detail::Ring =>
            {
                return self.declare(&name(term), &sort);
            }
            Kind::Not(a) if width == 1 => format!("(not {})", name(a)),
            Kind::And(a, b) if width == 1 => format!("(and {} {})", name(a), name(b)),
            Kind::Xor(a, b) if width == 1 => format!("(xor {} {})", name(a), name(b)),
            Kind::Not(a) => format!("(bvnot {})", name(a)),
            Kind::And(a, b) => binary("bvand", a, b),
            Kind::Xor(a, b) => binary("bvxor", a, b),
            Kind::Add(a, b) => from_vector(binary("bvadd", a, b), width),
            Kind::Mul(a, b) => from_vector(binary("bvmul", a, b), width),
            Kind::Binary(operator, a, b) => from_vector(binary(operator_name(operator), a, b), width),
            Kind::Eq(a, b) => format!("(= {} {})", name(a), name(b)),
            Kind::Less { signed, left, right } => binary(if signed { "bvslt" } else { "bvult" }, left, right),
            Kind::Ite(condition, a, b) => format!("(ite {} {} {})", name(condition), name(a), name(b)),
            Kind::Concat(high, low) => binary("concat", high, low),
            Kind::Extract(a, lowest) => from_vector(extract(&vector(a), lowest, width), width),
            Kind::SignExtend(a) => format!("((_ sign_extend {}) {})", width - a.width(), vector(a)),
            Kind::Float(op, a, b) => self.float_operation(term, op, a, b),
            Kind::Select(map, index) => {
                // A map's sort does not fix the width of its indices, and an array's does.
                let array = format!("{}_at{}", name(map), index.width());
                if self.arrays.insert(array.clone()) {
                    self.declare(&array, &format!("(Array (_ BitVec {}) (_ BitVec {width}))", index.width()));
                }
                from_vector(format!("(select {array} {})", vector(index)), width)
            }
            Kind::Address(..) | Kind::ObjectAt(_) | Kind::OffsetAt(_) => {
                name(term.definition().expect("a conversion has a definition"))
            }
            Kind::MapSymbol(_) | Kind::Uniform(_) | Kind::Store(..) | Kind::Overlay { .. } | Kind::Shifted { .. } => {
                unreachable!("a formula holds a map only where it reads a symbol")
            }
        };
        self.define(&name(term), &sort, &value);
    }

    fn declare(&mut self, name: &str, sort: &str) {
        self.commands += &format!("(declare-const {name} {sort})\n");
    }

    fn define(&mut self, name: &str, sort: &str, value: &str) {
        self.commands += &format!("(define-fun {name} () {sort} {value})\n");
    }
}

impl Node {
    /// What the node's definition names.
    fn operands(self) -> SmallVec<[Self; 5]> {
        match self {
            Self::Float(term) => float::operands_of_number(term),
            Self::Bits(term) => match term.kind() {
                Kind::Float(op, a, b) => float::operands_of_bits(term, op, a, b),
                Kind::Select(_, index) => smallvec![Self::Bits(index)],
                _ if let Some(definition) = term.definition() => smallvec![Self::Bits(definition)],
                kind => kind.operands().into_iter().map(Self::Bits).collect(),
            },
        }
    }
}

fn name(term: Term) -> String {
    let (width, number) = (term.width(), term.number());
    match (term.value(), term.as_symbol()) {
        (Some(value), _) if width == 1 => (value == 1).to_string(),
        (Some(value), _) => format!("(_ bv{value} {width})"),
        (_, Some(Symbol::State(_))) => format!("state{number}"),
        (_, Some(Symbol::Input { .. })) => format!("input{number}"),
        (_, Some(Symbol::BASES)) => format!("base_of_object{number}"),
        (_, Some(Symbol::OBJECTS)) => format!("object_of_address{number}"),
        (_, Some(Symbol::Rigid(_))) => format!("rigid{number}"),
        (_, Some(Symbol::Bound(_))) => format!("bound{number}"),
        (None, None) => format!("t{number}"),
    }
}

/// The term as a bit-vector, even if it has one bit.
fn vector(term: Term) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

/// The inverse of [`vector`].
fn from_vector(text: String, width: u8) -> String {
    if width == 1 { format!("(= {text} #b1)") } else { text }
}

fn extract(vector: &str, lowest: u8, width: u8) -> String {
    format!("((_ extract {} {lowest}) {vector})", lowest + (width - 1))
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Divide { signed: true } => "bvsdiv",
        Operator::Divide { signed: false } => "bvudiv",
        Operator::Remainder { signed: true } => "bvsrem",
        Operator::Remainder { signed: false } => "bvurem",
        Operator::ShiftLeft => "bvshl",
        Operator::ShiftRight { signed: true } => "bvashr",
        Operator::ShiftRight { signed: false } => "bvlshr",
    }
}
