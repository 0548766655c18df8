//! Terms as text for logs.

use std::fmt;

use super::{Kind, Symbol, Term};
use crate::kernel::program::scalar::sign_extend;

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
                Symbol::Bound(index) => write!(f, "k{index}"),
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
