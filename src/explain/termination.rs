//! Ranking functions as C, and the cycle of a run that never ends.

use itertools::Itertools;

use super::literal::equation;
use crate::kernel::check::Certificate;
use crate::kernel::exec::{Observer, State};
use crate::kernel::facts::{Calls, Liveness, Order, edges_of_cycle, relevant_variables};
use crate::kernel::passes::termination::{Component, Measure, Quantity, Rank};
use crate::kernel::program::{EdgeId, Expr, ExprKind, Program, Ty, VarId};

/// Why a loop or a recursion ends.
pub(crate) struct RankingFunction {
    pub check: EdgeId,
    /// One expression, or a tuple in lexicographic order.
    pub text: String,
    /// How the state relates to any earlier one there, with `\at(x, AnyPrev)`, if C can say that.
    pub relation: Option<String>,
}

/// Where the part of a run begins that repeats for ever.
#[derive(Clone)]
pub(crate) struct Cycle {
    /// How many steps the run has taken by then.
    pub start: u64,
    /// What holds each time round, as C; `1` if the variables say nothing.
    pub condition: String,
}

pub(crate) fn ranking_functions(program: &Program, certificate: &Certificate) -> Vec<RankingFunction> {
    let Certificate::Ranked { groups, .. } = certificate else { return Vec::new() };
    let ranks = groups.iter().flat_map(|(ranks, _)| ranks).sorted_by_key(|rank| rank.check);
    let describe = |rank: &Rank| {
        let texts = rank.components.iter().map(|own| sum(own, |quantity| name(program, quantity))).collect_vec();
        let text = match &texts[..] {
            [] => "0, as it is never repeated".into(),
            [only] => only.clone(),
            _ => format!("({})", texts.join(", ")),
        };
        RankingFunction { check: EdgeId::from_raw(rank.check), text, relation: relation(program, &rank.components) }
    };
    ranks.map(describe).collect()
}

fn sum(Component { terms, constant, modulus }: &Component, name: impl Fn(Quantity) -> String) -> String {
    let named = terms.iter().map(|&(factor, quantity)| match factor.unsigned_abs() {
        1 => (factor < 0, name(quantity)),
        times => (factor < 0, format!("{times} * {}", name(quantity))),
    });
    let number = (*constant != 0 || terms.is_empty()).then(|| (*constant < 0, constant.unsigned_abs().to_string()));
    let signed = named
        .chain(number)
        .sorted_by_key(|part| part.0)
        .map(|(is_negative, text)| format!("{} {text}", if is_negative { '-' } else { '+' }))
        .join(" ");
    let text = signed.strip_prefix("+ ").map_or_else(|| signed.replacen("- ", "-", 1), str::to_owned);
    modulus.map_or_else(|| text.clone(), |bits| format!("(uint{bits}_t) ({text})"))
}

fn name(program: &Program, quantity: Quantity) -> String {
    let Some(source) = quantity.source(program) else { return "?".into() };
    let text = lvalue(program, source);
    match (quantity.measure, source.ty) {
        (Measure::Room, _) => format!("bytes_left({text})"),
        (_, Ty::Pointer) => format!("offset({text})"),
        (_, Ty::Float(_)) => format!("float_index({text})"),
        _ => text,
    }
}

fn lvalue(program: &Program, expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Load(address) if let ExprKind::Var(_) | ExprKind::Address(_) = address.kind => {
            let pointer = program.show(address);
            pointer.strip_prefix('&').map_or_else(|| format!("*{pointer}"), str::to_owned)
        }
        _ => program.show(expr),
    }
}

fn relation(program: &Program, components: &[Component]) -> Option<String> {
    let is_plain = |quantity: Quantity| matches!(quantity.source(program), Some(&Expr { ty: Ty::Int { bits: ..=32, .. }, kind: ExprKind::Var(id) }) if program.variables[id].declaration.is_some());
    components.iter().all(|own| own.modulus.is_none() && own.terms.iter().all(|term| is_plain(term.1))).then_some(())?;
    let relation = components.iter().rfold(None, |rest: Option<String>, own| {
        let now = sum(own, |quantity| format!("(long long) {}", name(program, quantity)));
        let before = sum(own, |quantity| format!("(long long) \\at({}, AnyPrev)", name(program, quantity)));
        let falls = format!("{before} >= 0 && {now} < {before}");
        Some(rest.map_or_else(
            || falls.clone(),
            |rest| format!("({falls}) || (({now} <= {before} || {now} < 0) && ({rest}))"),
        ))
    });
    Some(relation.unwrap_or_else(|| "0".into()))
}

/// Finds the cycle, if the run has one.
pub(super) struct CycleFinder<'p>(pub &'p Program, pub Option<Cycle>);

impl Observer for CycleFinder<'_> {
    fn iteration(&mut self, check: EdgeId, _: u64, since: Option<u64>, state: &State) {
        let (Some(start), program) = (since, self.0) else { return };
        let (head, calls) = (program.edges[check].from, Calls::of(program));
        let relevant = relevant_variables(program, &edges_of_cycle(program, &Order::of(program), &calls, check));
        let liveness = Liveness::of(program.locations[head].function, program, &calls);
        let is_stated = |&id: &VarId| {
            let own = &program.variables[id];
            let is_in_scope = own.declaration.is_some_and(|own| program.is_in_scope(own, head) == Some(true));
            relevant[id]
                && is_in_scope
                && own.ty != Ty::Pointer
                && (own.function.is_none() || liveness.is_live(id, head))
        };
        let facts = program
            .variables
            .indices()
            .filter(is_stated)
            .filter_map(|id| Some(equation(&program.variables[id].name, state.value(id)?)));
        let condition =
            Some(facts.collect_vec().join(" && ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "1".into());
        self.1 = Some(Cycle { start, condition });
    }
}
