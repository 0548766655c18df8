//! Formulas as C that has no undefined behaviour, and terms as text for logs.

use std::fmt;

use itertools::Itertools;

use super::{FloatOp, Kind, Operator, Symbol, Term, ones};
use crate::cfa::Ty;
use crate::cfa::scalar::sign_extend;

/// Past this many operations in one conjunct, an expression helps neither a reader nor a validator.
const MOST_OPERATIONS: usize = 2000;

pub(crate) struct CVariable {
    pub name: String,
    pub ty: Ty,
}

/// A C expression that follows from the formula: parts that C cannot say over the given variables are left out.
pub(crate) fn to_c(formula: Term, variable: &dyn Fn(Term) -> Option<CVariable>) -> String {
    let conjuncts = formula.conjuncts().into_iter();
    let parts = conjuncts.filter_map(|part| Printer { variable, operations: 0 }.weakened(part, true)).unique();
    junction(parts.collect(), " && ").map_or_else(|| "1".into(), |whole| whole.text)
}

struct Printer<'a> {
    variable: &'a dyn Fn(Term) -> Option<CVariable>,
    operations: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Text {
    text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Binding {
    Tight,
    Comparison,
    Loose,
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.binding == Binding::Tight { f.write_str(&self.text) } else { write!(f, "({})", self.text) }
    }
}

fn tight(text: String) -> Text {
    Text { text, binding: Binding::Tight }
}

fn loose(text: String) -> Text {
    Text { text, binding: Binding::Loose }
}

fn junction(mut parts: Vec<Text>, operator: &str) -> Option<Text> {
    if parts.len() <= 1 {
        return parts.pop();
    }
    let operand = |part: Text| if part.binding == Binding::Loose { part.to_string() } else { part.text };
    Some(loose(parts.into_iter().map(operand).join(operator)))
}

fn is_atom(term: Term) -> bool {
    matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. } | Kind::Float(..))
}

impl Printer<'_> {
    /// `None` stands for true.
    fn weakened(&mut self, formula: Term, holds: bool) -> Option<Text> {
        self.count()?;
        match formula.kind() {
            Kind::Const(value) => ((value == 1) != holds).then(|| tight("0".into())),
            Kind::Not(a) => self.weakened(a, !holds),
            Kind::And(..) => {
                let parts = formula.conjuncts().into_iter().map(|part| self.weakened(part, holds));
                if holds {
                    junction(parts.flatten().collect(), " && ")
                } else {
                    junction(parts.collect::<Option<_>>()?, " || ")
                }
            }
            _ if is_atom(formula) => self.comparison(formula, holds),
            _ => self.unsigned(formula).map(|bit| if holds { bit } else { tight(format!("!{bit}")) }),
        }
    }

    fn comparison(&mut self, atom: Term, holds: bool) -> Option<Text> {
        let (left, right, signed, operators) = match atom.kind() {
            Kind::Eq(a, b) => (a, b, self.is_plainly_signed(a) && self.is_plainly_signed(b), ["!=", "=="]),
            Kind::Less { signed, left, right } => (left, right, signed, [">=", "<"]),
            Kind::Float(op, a, b) => {
                let operator = [(FloatOp::Equal, "=="), (FloatOp::Less, "<"), (FloatOp::LessOrEqual, "<=")];
                let (_, operator) = operator.into_iter().find(|&(known, _)| known == op)?;
                let text = format!("{} {operator} {}", self.float(a)?, self.float(b)?);
                return Some(if holds {
                    Text { text, binding: Binding::Comparison }
                } else {
                    tight(format!("!({text})"))
                });
            }
            _ => return None,
        };
        let mut side = |term| if signed { self.signed(term) } else { self.unsigned(term) };
        let text = format!("{} {} {}", side(left)?, operators[usize::from(holds)], side(right)?);
        Some(Text { text, binding: Binding::Comparison })
    }

    fn declared(&self, term: Term) -> Option<CVariable> {
        term.as_symbol().and_then(|_| (self.variable)(term))
    }

    fn is_plainly_signed(&self, term: Term) -> bool {
        match term.kind() {
            Kind::Const(_) => true,
            Kind::SignExtend(a) => self.is_plainly_signed(a),
            _ => self.declared(term).is_some_and(|variable| variable.ty.is_signed()),
        }
    }

    fn float(&self, term: Term) -> Option<String> {
        let number = match (term.value(), term.width()) {
            (Some(bits), 32) => f32::from_bits(bits as u32).into(),
            (Some(bits), 64) => f64::from_bits(bits as u64),
            _ => {
                return self
                    .declared(term)
                    .filter(|variable| matches!(variable.ty, Ty::Float(_)))
                    .map(|found| found.name);
            }
        };
        number.is_finite().then(|| format!("{number:?}"))
    }

    /// The value read as signed, in a signed type.
    fn signed(&mut self, term: Term) -> Option<Text> {
        let width = term.width();
        let ty =
            [(8, "signed char"), (16, "short"), (32, "int"), (64, "long long")].into_iter().find(|ty| ty.0 == width);
        Some(match term.kind() {
            _ if width > 64 => return None,
            Kind::Const(value) if value == 1 << (width - 1) && width >= 32 => loose(format!("-{} - 1", value - 1)),
            Kind::Const(value) => tight(sign_extend(value, width).to_string()),
            Kind::SignExtend(a) => self.signed(a)?,
            Kind::Symbol(_) if self.is_plainly_signed(term) => tight(self.declared(term)?.name),
            _ => tight(format!("({}){}", ty?.1, self.unsigned(term)?)),
        })
    }

    /// The value read as unsigned, as an `unsigned` up to 32 bits and an `unsigned long long` up to 64.
    fn unsigned(&mut self, term: Term) -> Option<Text> {
        self.count()?;
        let width = Some(term.width()).filter(|&width| width <= 64)?;
        let (ty, suffix) = if width <= 32 { ("unsigned", "u") } else { ("unsigned long long", "ull") };
        let cast = |text: &dyn fmt::Display| tight(format!("({ty}){text}"));
        let wrap = |text: Text| if width % 32 == 0 { text } else { loose(format!("{text} & {}{suffix}", ones(width))) };
        let mut infix = |a, operator, b| Some(loose(format!("{} {operator} {}", self.unsigned(a)?, self.unsigned(b)?)));
        Some(match term.kind() {
            _ if is_atom(term) => cast(&self.comparison(term, true)?),
            Kind::Const(value) => tight(format!("{value}{suffix}")),
            Kind::Add(a, b) if b.range().high < 0 || b.scaled().1 == ones(width) => wrap(infix(a, "-", -b)?),
            Kind::Add(a, b) => wrap(infix(a, "+", b)?),
            Kind::Mul(a, b) => wrap(infix(a, "*", b)?),
            Kind::And(a, b) => infix(a, "&", b)?,
            Kind::Xor(a, b) => infix(a, "^", b)?,
            Kind::Binary(Operator::Divide { signed: false }, a, b) if b.range().low > 0 => infix(a, "/", b)?,
            Kind::Binary(Operator::Remainder { signed: false }, a, b) if b.range().low > 0 => infix(a, "%", b)?,
            Kind::Binary(operator @ (Operator::Divide { .. } | Operator::Remainder { .. }), a, b)
                if b.range().low > 0 =>
            {
                let operator = if matches!(operator, Operator::Divide { .. }) { '/' } else { '%' };
                wrap(cast(&format_args!("({} {operator} {})", self.signed(a)?, self.signed(b)?)))
            }
            Kind::Symbol(_) => match self.declared(term)? {
                CVariable { name, ty: Ty::Int { bits: 32 | 64, signed: false } } => tight(name),
                CVariable { name, ty: Ty::Int { signed: false, .. } } => cast(&name),
                CVariable { name, ty: Ty::Int { .. } } => wrap(cast(&name)),
                _ => return None,
            },
            Kind::Not(a) => wrap(tight(format!("~{}", self.unsigned(a)?))),
            Kind::Ite(c, a, b) => {
                loose(format!("{} ? {} : {}", self.unsigned(c)?, self.unsigned(a)?, self.unsigned(b)?))
            }
            Kind::SignExtend(a) => wrap(cast(&self.signed(a)?)),
            Kind::Concat(high, low) if high.is_false() => cast(&self.unsigned(low)?),
            Kind::Concat(high, low) => {
                loose(format!("({} << {}) | {}", cast(&self.unsigned(high)?), low.width(), self.unsigned(low)?))
            }
            Kind::Extract(a, lowest) => {
                let whole = self.unsigned(a)?;
                let shifted = if lowest == 0 { whole } else { loose(format!("{whole} >> {lowest}")) };
                wrap(if a.width() > 32 && width <= 32 { cast(&shifted) } else { shifted })
            }
            _ => return None,
        })
    }

    fn count(&mut self) -> Option<()> {
        self.operations += 1;
        (self.operations <= MOST_OPERATIONS).then_some(())
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // The precision is the depth that is left to print.
        let Some(d) = f.precision().unwrap_or(7).checked_sub(1) else { return write!(f, "#{}", self.0) };
        match self.kind() {
            Kind::Const(value) if self.width() > 1 => write!(f, "{}", sign_extend(value, self.width())),
            Kind::Const(value) => write!(f, "{}", value == 1),
            Kind::Symbol(symbol) | Kind::MapSymbol(symbol) => match symbol {
                Symbol::State(index) => write!(f, "s{index}"),
                Symbol::Input { index, step } => write!(f, "i{index}@{step}"),
                Symbol::Rigid(index) => write!(f, "r{index}"),
                Symbol::Bound => write!(f, "k"),
            },
            Kind::Not(a) => write!(f, "!{a:.*?}", d + 1),
            Kind::And(a, b) => write!(f, "({a:.d$?} & {b:.d$?})"),
            Kind::Add(a, b) => write!(f, "({a:.d$?} + {b:.d$?})"),
            Kind::Mul(a, b) => write!(f, "({a:.d$?} * {b:.d$?})"),
            Kind::Eq(a, b) => write!(f, "({a:.d$?} == {b:.d$?})"),
            Kind::Less { signed, left, right } => {
                write!(f, "({left:.d$?} <{} {right:.d$?})", ["u", ""][usize::from(signed)])
            }
            kind => write!(f, "{kind:.d$?}"),
        }
    }
}
