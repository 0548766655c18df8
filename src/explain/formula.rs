//! Formulas as C that has no undefined behaviour. Arithmetic that may wrap is done in unsigned types.

use std::fmt;

use itertools::Itertools;

use super::literal::type_name;
use crate::kernel::logic::{FloatOp, Kind, Operator, Range, Term, ones};
use crate::kernel::program::Ty;
use crate::kernel::program::scalar::sign_extend;

/// Past this many operations in one conjunct, an expression helps neither a reader nor a validator.
const MOST_OPERATIONS: usize = 10_000;
/// The same for the characters of a disjunction.
const LONGEST_DISJUNCTION: usize = 50_000;

pub(crate) struct CVariable {
    pub name: String,
    pub ty: Ty,
}

/// A conjunction of C expressions. It prints as one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct CFormula(Vec<Text>);

impl CFormula {
    /// What follows from the formula: parts that C cannot say over the given variables are left out.
    pub fn of(formula: Term, variable: &dyn Fn(Term) -> Option<CVariable>) -> Self {
        let parts = formula.conjuncts().into_iter();
        Self::all(parts.map(|part| Printer { variable, operations: 0 }.weakened(part, true)))
    }

    /// What the alternatives share stands outside the disjunction.
    pub fn any(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let alternatives = alternatives.into_iter().filter(|one| *one != Self::falsity()).unique().collect_vec();
        if alternatives.is_empty() {
            return Self::falsity();
        }
        let uses = alternatives.iter().flat_map(|one| &one.0).counts();
        let is_shared = |part: &&Text| uses[part] == alternatives.len();
        let rests = alternatives.iter().map(|one| one.0.iter().filter(|part| !is_shared(part)).cloned().collect());
        let rests: Option<Vec<_>> = rests.map(|rest| junction(rest, " && ")).collect();
        let rest = rests.and_then(|rests| junction(rests, " || ")).filter(|all| all.text.len() <= LONGEST_DISJUNCTION);
        Self(alternatives[0].0.iter().filter(is_shared).cloned().chain(rest).collect())
    }

    fn all(parts: impl Iterator<Item = Self>) -> Self {
        let parts = parts.flat_map(|part| part.0).unique().collect_vec();
        if parts.contains(&tight("0")) { Self::falsity() } else { Self(parts) }
    }

    fn falsity() -> Self {
        Self(vec![tight("0")])
    }
}

impl fmt::Display for CFormula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&junction(self.0.clone(), " && ").unwrap_or_else(|| tight("1")).text)
    }
}

/// It prints as the operand of a cast would.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Text {
    text: String,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Binding {
    /// Bitwise, logical and conditional operators, whose precedence few readers know.
    Loose,
    Comparison,
    Sum,
    Product,
    Tight,
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.as_operand(Binding::Tight))
    }
}

impl Text {
    fn as_operand(&self, least: Binding) -> String {
        if self.binding >= least { self.text.clone() } else { format!("({})", self.text) }
    }
}

fn tight(text: impl ToString) -> Text {
    Text { text: text.to_string(), binding: Binding::Tight }
}

fn loose(text: String) -> Text {
    Text { text, binding: Binding::Loose }
}

fn infix(left: &Text, operator: &str, right: &Text) -> Text {
    let (binding, least_left, least_right) = match operator {
        "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Tight),
        "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
        "==" | "!=" | "<" | "<=" | ">=" => (Binding::Comparison, Binding::Sum, Binding::Sum),
        _ => (Binding::Loose, Binding::Tight, Binding::Tight),
    };
    Text { text: format!("{} {operator} {}", left.as_operand(least_left), right.as_operand(least_right)), binding }
}

fn junction(mut parts: Vec<Text>, operator: &str) -> Option<Text> {
    if parts.len() <= 1 {
        return parts.pop();
    }
    Some(loose(parts.iter().map(|part| part.as_operand(Binding::Comparison)).join(operator)))
}

/// A vector in C. Its *own type* is `unsigned` up to 32 bits, and `unsigned long long` up to 64.
struct Number {
    text: Text,
    width: u8,
    form: Form,
}

/// No form has a type wider than the own type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// It has the vector's unsigned value once it is converted to the own type.
    Congruent,
    /// It has that value already.
    Natural,
    /// It has the own type too.
    Typed,
}

impl Number {
    fn typed(self) -> Text {
        let (ty, suffix) = if self.width <= 32 { ("unsigned int", "u") } else { ("unsigned long long", "ull") };
        match self.form {
            Form::Typed => self.text,
            _ if self.is_literal() => tight(self.text.text + suffix),
            _ => tight(format!("({ty}){}", self.text)),
        }
    }

    fn natural(self) -> Text {
        if self.form >= Form::Natural { self.text } else { self.typed() }
    }

    fn is_literal(&self) -> bool {
        self.text.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    /// An operation in the own type: C converts one operand if the other has that type.
    fn apply(self, operator: &str, other: Self) -> Text {
        match (self.form, other.form) {
            (Form::Typed, _) | (_, Form::Typed) => infix(&self.text, operator, &other.text),
            _ if other.is_literal() => infix(&self.text, operator, &other.typed()),
            _ => infix(&self.typed(), operator, &other.text),
        }
    }

    fn constant(value: u128, width: u8) -> Self {
        let (text, form) = match (i32::try_from(value), i32::try_from(sign_extend(value, width))) {
            (Ok(natural), _) => (natural.to_string(), Form::Natural),
            (_, Ok(negative @ -0xffff..0)) if width.is_multiple_of(32) => (negative.to_string(), Form::Congruent),
            _ => (format!("{value}{}", if width <= 32 { "u" } else { "ull" }), Form::Typed),
        };
        Self { text: tight(text), width, form }
    }

    /// Clears the bits of the own type that lie beyond the vector's.
    fn wrapped(self) -> Self {
        let width = self.width;
        if width.is_multiple_of(32) {
            return self;
        }
        // Automizer passes over an invariant that has `&`.
        let modulus = Self { width, ..Self::constant(ones(width) + 1, if width < 32 { 32 } else { 64 }) };
        Self { text: self.apply("%", modulus), width, form: Form::Typed }
    }
}

fn is_atom(term: Term) -> bool {
    matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. } | Kind::Float(..))
}

/// Whether a summand reads better after a minus.
fn is_negated(term: Term) -> bool {
    let factor = term.value().unwrap_or(term.scaled().1);
    sign_extend(factor, term.width()) < 0 && -term != term
}

struct Printer<'a> {
    variable: &'a dyn Fn(Term) -> Option<CVariable>,
    operations: usize,
}

impl Printer<'_> {
    fn weakened(&mut self, formula: Term, holds: bool) -> CFormula {
        let single = |text: Option<Text>| CFormula(text.into_iter().collect());
        match formula.kind() {
            _ if self.count().is_none() => CFormula::default(),
            Kind::Const(value) => single(((value == 1) != holds).then(|| tight("0"))),
            Kind::Not(a) => self.weakened(a, !holds),
            Kind::And(..) => {
                let parts = formula.conjuncts().into_iter().map(|part| self.weakened(part, holds));
                if holds { CFormula::all(parts) } else { CFormula::any(parts) }
            }
            _ if let Some(bounds) = self.bounds(formula, holds) => bounds,
            _ if is_atom(formula) => single(self.comparison(formula, holds)),
            _ => single(self.number(formula).map(|bit| if holds { bit.text } else { tight(format!("!{}", bit.text)) })),
        }
    }

    /// An ordering that bounds one variable, solved for it: `head < 16` in place of `4ull * head < 61`.
    fn bounds(&self, atom: Term, holds: bool) -> Option<CFormula> {
        let Kind::Less { signed, left, right } = atom.kind() else { return None };
        let (multiple, summand) = left.shifted();
        let (extended, factor) = multiple.scaled();
        let (symbol, is_signed) = extended.unextended()?;
        let CVariable { name, ty: Ty::Int { signed: has_sign, .. } } = self.declared(symbol)? else { return None };
        let width = Some(left.width()).filter(|&width| width <= 64 && has_sign == is_signed)?;
        let [factor, summand, limit] = [factor, summand, right.value()?].map(|bits| sign_extend(bits, width));
        let own = Range::of_type(symbol.width(), is_signed);
        let values = own.times(Range::exactly(factor))?.plus(Range::exactly(summand))?;
        if factor <= 0 || !values.is_within(Range::full(width)) || (!signed && limit < 0) {
            return None;
        }
        // Read as unsigned, a negative value is above the limit.
        let least_reaching = |value: i128| (value - summand + factor - 1).div_euclid(factor);
        let (low, end) = (if signed { own.low } else { least_reaching(0) }, least_reaching(limit));
        let (name, number) = (tight(name), |value: i128| tight(value));
        let [from, below] = if holds { [">=", "<"] } else { ["<", ">="] };
        let sides = [(low > own.low, from, low), (end <= own.high, below, end)].into_iter().filter(|side| side.0);
        let sides =
            sides.map(|(_, operator, value)| i32::try_from(value).map(|_| infix(&name, operator, &number(value))));
        let sides = sides.map_ok(|side| CFormula(vec![side])).collect::<Result<Vec<_>, _>>().ok()?;
        // A negative literal would be converted to an unsigned variable's type.
        (is_signed || end >= 0).then(|| if holds { CFormula::all(sides.into_iter()) } else { CFormula::any(sides) })
    }

    fn comparison(&mut self, atom: Term, holds: bool) -> Option<Text> {
        let (left, right, signed, operators) = match atom.kind() {
            Kind::Eq(a, b) => (a, b, self.is_plainly_signed(a) && self.is_plainly_signed(b), ["!=", "=="]),
            Kind::Less { signed, left, right } => (left, right, signed, [">=", "<"]),
            Kind::Float(op, a, b) => {
                let operator = [(FloatOp::Equal, "=="), (FloatOp::Less, "<"), (FloatOp::LessOrEqual, "<=")];
                let (_, operator) = operator.into_iter().find(|&(known, _)| known == op)?;
                let text = infix(&self.float(a)?, operator, &self.float(b)?);
                return Some(if holds { text } else { tight(format!("!{text}")) });
            }
            _ => return None,
        };
        let operator = operators[usize::from(holds)];
        if signed {
            return Some(infix(&self.signed(left)?, operator, &self.signed(right)?));
        }
        let (left, right) = (self.number(left)?, self.number(right)?);
        let are_natural = left.form.min(right.form) >= Form::Natural;
        Some(if are_natural { infix(&left.text, operator, &right.text) } else { left.apply(operator, right) })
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

    fn float(&self, term: Term) -> Option<Text> {
        let number = match (term.value(), term.width()) {
            (Some(bits), 32) => f32::from_bits(bits as u32).into(),
            (Some(bits), 64) => f64::from_bits(bits as u64),
            _ => {
                let variable = self.declared(term).filter(|variable| matches!(variable.ty, Ty::Float(_)))?;
                return Some(tight(variable.name));
            }
        };
        number.is_finite().then(|| tight(format!("{number:?}")))
    }

    /// The value read as signed, in a signed type.
    fn signed(&mut self, term: Term) -> Option<Text> {
        let width = Some(term.width()).filter(|&width| width <= 64)?;
        Some(match term.kind() {
            Kind::Const(value) if value == 1 << (width - 1) && width >= 32 => loose(format!("-{} - 1", value - 1)),
            Kind::Const(value) => tight(sign_extend(value, width)),
            Kind::SignExtend(a) => self.signed(a)?,
            Kind::Symbol(_) if self.is_plainly_signed(term) => tight(self.declared(term)?.name),
            _ if matches!(width, 8 | 16 | 32 | 64) => {
                tight(format!("({}){}", type_name(Ty::Int { bits: width, signed: true }), self.number(term)?.natural()))
            }
            _ => return None,
        })
    }

    fn number(&mut self, term: Term) -> Option<Number> {
        self.count()?;
        let width = Some(term.width()).filter(|&width| width <= 64)?;
        let number = |text, form| Number { text, width, form };
        let mut operation =
            |a, operator, b| Some(number(self.number(a)?.apply(operator, self.number(b)?), Form::Typed));
        Some(match term.kind() {
            _ if is_atom(term) => number(self.comparison(term, true)?, Form::Natural),
            Kind::Const(value) => Number::constant(value, width),
            Kind::Add(a, b) if is_negated(b) => operation(a, "-", -b)?.wrapped(),
            Kind::Add(a, b) if is_negated(a) => operation(b, "-", -a)?.wrapped(),
            Kind::Add(a, b) => operation(a, "+", b)?.wrapped(),
            Kind::Mul(a, b) if b.value().is_some() => operation(b, "*", a)?.wrapped(),
            Kind::Mul(a, b) => operation(a, "*", b)?.wrapped(),
            Kind::And(a, b) => operation(a, "&", b)?,
            Kind::Xor(a, b) => operation(a, "^", b)?,
            Kind::Binary(Operator::Divide { signed: false }, a, b) if b.range().low > 0 => operation(a, "/", b)?,
            Kind::Binary(Operator::Remainder { signed: false }, a, b) if b.range().low > 0 => operation(a, "%", b)?,
            Kind::Binary(operator @ (Operator::Divide { .. } | Operator::Remainder { .. }), a, b)
                if b.range().low > 0 =>
            {
                let operator = if matches!(operator, Operator::Divide { .. }) { "/" } else { "%" };
                number(infix(&self.signed(a)?, operator, &self.signed(b)?), Form::Congruent).wrapped()
            }
            Kind::Symbol(_) => match self.declared(term)? {
                CVariable { name, ty: Ty::Int { bits: 32 | 64, signed: false } } => number(tight(name), Form::Typed),
                CVariable { name, ty: Ty::Int { signed: false, .. } } => number(tight(name), Form::Natural),
                CVariable { name, ty: Ty::Int { .. } } => number(tight(name), Form::Congruent).wrapped(),
                _ => return None,
            },
            Kind::Not(a) => number(tight(format!("~{}", self.number(a)?.typed())), Form::Typed).wrapped(),
            Kind::Ite(c, a, b) => {
                let (condition, a, b) = (self.number(c)?.text, self.number(a)?.natural(), self.number(b)?.natural());
                number(loose(format!("{condition} ? {a} : {b}")), Form::Natural)
            }
            Kind::SignExtend(a) => number(self.signed(a)?, Form::Congruent).wrapped(),
            Kind::Concat(high, low) if high.is_false() => number(self.number(low)?.natural(), Form::Natural),
            Kind::Concat(high, low) => {
                let high = number(self.number(high)?.natural(), Form::Natural).typed();
                let shifted = infix(&high, "<<", &tight(low.width()));
                number(infix(&shifted, "|", &self.number(low)?.natural()), Form::Typed)
            }
            Kind::Extract(a, lowest) => {
                let whole = self.number(a)?;
                let is_cut = a.width() > 32 && width <= 32;
                let (text, form) = match lowest {
                    0 => (whole.text, whole.form),
                    _ => (infix(&whole.typed(), ">>", &tight(lowest)), Form::Typed),
                };
                let text = if is_cut { number(text, Form::Congruent).typed() } else { text };
                number(text, if is_cut { Form::Typed } else { form }).wrapped()
            }
            _ => return None,
        })
    }

    fn count(&mut self) -> Option<()> {
        self.operations += 1;
        (self.operations <= MOST_OPERATIONS).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::kernel::logic::Symbol;
    use crate::kernel::logic::random::Generator;

    fn variable(symbol: Term) -> Option<CVariable> {
        let Some(Symbol::Input { index, .. }) = symbol.as_symbol() else { return None };
        let (bits, signed) = (symbol.width(), index % 2 == 1 && symbol.width() > 1);
        Some(CVariable { name: format!("v{index}_{bits}"), ty: Ty::Int { bits, signed } })
    }

    #[test]
    fn it_reads_as_a_person_would_write_it() {
        let [u, x, y] = [0, 1, 3].map(|index| Term::symbol(Symbol::Input { index, step: 0 }, 32));
        let (hidden, number) = (Term::symbol(Symbol::State(0), 32), |value| Term::constant(value, 32));
        let either = (x.is_zero() & y.less(x, true)) | (x.is_zero() & u.equals(number(5)) & hidden.is_zero());
        for (formula, text) in [
            ((x + number(1)).less(u, false), "v1_32 + 1u < v0_32"),
            ((u - x * number(3)).less(y, true), "(int)(v0_32 - 3u * v1_32) < v3_32"),
            ((u.zero_extend(64) * Term::constant(4, 64)).less(Term::constant(61, 64), false), "v0_32 < 16"),
            (
                !(x.sign_extend(64) * Term::constant(4, 64)).less(Term::constant(61, 64), false),
                "v1_32 < 0 || v1_32 >= 16",
            ),
            (u.extract(0, 3).equals(Term::constant(5, 3)), "v0_32 % 8 == 5"),
            (either, "v1_32 == 0 && (v3_32 < v1_32 || v0_32 == 5)"),
            (x.is_zero() | hidden.is_zero(), "1"),
        ] {
            assert_eq!(CFormula::of(formula, &variable).to_string(), text);
        }
    }

    /// Each formula is true and says what value a random term has, or that it has no other.
    #[test]
    fn gcc_agrees_and_finds_nothing_undefined() {
        let case = |seed: u64| {
            let mut generator = Generator::new(seed);
            let (term, value) = generator.term([1, 8, 32, 32, 64][seed as usize % 5], 2 + seed as u8 % 2);
            let equation = term.equals(term.with_value(value));
            let [holds, fails] = [equation, !equation].map(|formula| CFormula::of(formula, &variable).to_string());
            let declarations = generator.symbols.iter().map(|&(symbol, value)| {
                let CVariable { name, ty } = variable(symbol)?;
                let size = ["char", "short", "int", "long long"]
                    [symbol.width().div_ceil(8).next_power_of_two().ilog2().min(3) as usize];
                let (sign, value) = if ty.is_signed() {
                    ("signed", sign_extend(value, symbol.width()) as u64)
                } else {
                    ("unsigned", value as u64)
                };
                Some(format!("volatile {sign} {size} {name} = {value}ull;"))
            });
            let declarations: String = declarations.collect::<Option<_>>()?;
            // Only what is printed whole is false where the formula is.
            let is_whole = equation.atoms().into_iter().all(|atom| CFormula::of(atom, &variable).to_string() != "1");
            let fails = if is_whole { fails } else { "0".into() };
            Some(format!("{{ {declarations} if (!({holds}) || ({fails})) __builtin_printf(\"{seed} \"); }}\n"))
        };
        let folder = tempfile::tempdir().unwrap();
        let cases: String = (0..1000).filter_map(case).collect();
        std::fs::write(folder.path().join("cases.c"), format!("int main(void) {{\n{cases}}}\n")).unwrap();
        let script = "cc -w -fsanitize=undefined -fsanitize-undefined-trap-on-error cases.c && ./a.out";
        let run = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
        assert!(run.status.success() && run.stdout.is_empty(), "{run:?}");
    }
}
