//! Horn clauses for Spacer (Komuravelli, Gurfinkel and Chaki, 2014), over the integers. Nothing trusts its answers.

use itertools::Itertools;
use z3::ast::{Ast, Bool, Dynamic, Int, forall_const};
use z3::{DeclKind, Fixedpoint, FuncDecl, Params, SatResult, Sort};

use crate::kernel::logic::{Meter, Operator, Term, Translation, z3_calls};
use crate::task::Stop;

/// An unknown formula over these terms.
pub(super) struct Relation {
    pub parameters: Vec<Term>,
}

pub(super) struct Application {
    pub relation: usize,
    pub arguments: Vec<Term>,
}

pub(super) struct Clause {
    /// Each application is assumed wherever its guard holds.
    pub premises: Vec<(Term, Application)>,
    pub condition: Term,
    /// `None` stands for false.
    pub conclusion: Option<Application>,
}

/// A formula for each relation under which the clauses should hold, if one is found within the budget.
/// Spacer is much faster on numbers that never wrap.
pub(super) fn solve_horn(
    relations: &[Relation],
    clauses: &[Clause],
    is_signed: &dyn Fn(Term) -> bool,
    wraps: bool,
    budget: u64,
    meter: &Meter,
) -> Result<Option<Vec<Term>>, Stop> {
    z3_calls::check_version()?;
    let engine = Fixedpoint::new();
    engine.set_params(&parameters(z3_calls::resource_limit(budget, meter)));
    let (integer, boolean) = (Sort::int(), Sort::bool());
    let declare = |name: String, arity: usize| {
        let declaration = FuncDecl::new(name, &vec![&integer; arity], &boolean);
        engine.register_relation(&declaration);
        declaration
    };
    let apply = |declaration: &FuncDecl, arguments: &[Int]| {
        let arguments = arguments.iter().map(|argument| argument as &dyn Ast).collect_vec();
        declaration.apply(&arguments).as_bool().expect("relations are Boolean")
    };
    let add_rule = |variables: &[Int], body: Bool, head: Bool| {
        let variables = variables.iter().map(|variable| variable as &dyn Ast).collect_vec();
        engine.add_rule(&forall_const(&variables, &[], &body.implies(head)), None);
    };
    let error = declare("error".into(), 0);
    let declared = (relations.iter().enumerate())
        .map(|(i, relation)| declare(format!("r{i}"), relation.parameters.len()))
        .collect_vec();
    let mut guarded_count = 0;
    for clause in clauses {
        let mut translation = Translation::new(is_signed);
        translation.wraps = wraps;
        let arguments = |translation: &mut Translation, application: &Application| {
            let pairs = application.arguments.iter().zip(&relations[application.relation].parameters);
            pairs.map(|(&argument, &parameter)| translation.integer(argument, is_signed(parameter))).collect_vec()
        };
        let mut body = vec![translation.formula(clause.condition)];
        for (guard, premise) in &clause.premises {
            let (declaration, mut actual) = (&declared[premise.relation], arguments(&mut translation, premise));
            if guard.is_true() {
                body.push(apply(declaration, &actual));
                continue;
            }
            // A relation with the guard as one more argument keeps the clause a Horn clause.
            guarded_count += 1;
            let guarded = declare(format!("guarded{guarded_count}"), actual.len() + 1);
            let formal = (0..=actual.len()).map(|_| Int::fresh_const("p")).collect_vec();
            add_rule(&formal, formal[0].eq(Int::from_u64(0)), apply(&guarded, &formal));
            add_rule(&formal, apply(declaration, &formal[1..]), apply(&guarded, &formal));
            actual.insert(0, translation.integer(*guard, false));
            body.push(apply(&guarded, &actual));
        }
        let head = match &clause.conclusion {
            Some(conclusion) => apply(&declared[conclusion.relation], &arguments(&mut translation, conclusion)),
            None => apply(&error, &[]),
        };
        translation.relate_reads();
        body.append(&mut translation.constraints);
        add_rule(&translation.variables.values().cloned().collect_vec(), Bool::and(&body), head);
    }
    if z3_calls::supervised(meter, || engine.get_statistics(), || engine.query(&apply(&error, &[])))?
        != SatResult::Unsat
    {
        return Ok(None);
    }
    let solutions = relations.iter().zip(&declared).map(|(relation, declaration)| {
        let reader = Reader { parameters: &relation.parameters, is_signed };
        let lemmas = Dynamic::from(engine.get_cover_delta(-1, declaration)?);
        reader.formula(&lemmas)
    });
    Ok(solutions.collect())
}

fn parameters(resource_limit: u32) -> Params {
    let mut params = Params::new();
    params.set_symbol("engine", "spacer");
    params.set_bool("spacer.global", true);
    params.set_u32("rlimit", resource_limit);
    // Each of these would remove relations or their parameters.
    for transformation in ["inline_linear", "inline_eager", "slice", "subsumption_checker", "compress_unbound", "coi"] {
        params.set_bool(format!("xform.{transformation}"), false);
    }
    params
}

/// Turns Z3's formulas back into terms, on vectors so wide that sums do not wrap.
struct Reader<'a> {
    parameters: &'a [Term],
    is_signed: &'a dyn Fn(Term) -> bool,
}

/// A linear sum: terms of 128 bits with their coefficients, and a constant.
#[derive(Default)]
struct Sum {
    multiples: Vec<(Term, i128)>,
    constant: i128,
}

impl Reader<'_> {
    fn formula(&self, ast: &Dynamic) -> Option<Term> {
        let children = ast.children();
        let parts = || children.iter().map(|child| self.formula(child)).collect::<Option<Vec<_>>>();
        Some(match ast.safe_decl().ok()?.kind() {
            DeclKind::True => Term::boolean(true),
            DeclKind::False => Term::boolean(false),
            DeclKind::Not => !parts()?[0],
            DeclKind::And => Term::all(parts()?),
            DeclKind::Or => Term::any(parts()?),
            DeclKind::Implies => parts().map(|parts| parts[0].implies(parts[1]))?,
            DeclKind::Ite => parts().map(|parts| parts[0].ite(parts[1], parts[2]))?,
            DeclKind::Eq if children[0].as_bool().is_some() => parts().map(|parts| parts[0].equals(parts[1]))?,
            DeclKind::Eq => self.difference(&children[0], &children[1])?.sides().map(|(a, b)| a.equals(b))?,
            DeclKind::Le => self.at_most(&children[0], &children[1])?,
            DeclKind::Ge => self.at_most(&children[1], &children[0])?,
            DeclKind::Lt => !self.at_most(&children[1], &children[0])?,
            DeclKind::Gt => !self.at_most(&children[0], &children[1])?,
            _ => return None,
        })
    }

    fn at_most(&self, left: &Dynamic, right: &Dynamic) -> Option<Term> {
        let mut sum = self.difference(left, right)?;
        let is_strict = sum.constant == 1;
        sum.constant -= i128::from(is_strict);
        sum.sides().map(|(a, b)| if is_strict { a.less(b, true) } else { a.at_most(b, true) })
    }

    fn difference(&self, left: &Dynamic, right: &Dynamic) -> Option<Sum> {
        let mut sum = Sum::default();
        self.collect(left, 1, &mut sum)?;
        self.collect(right, -1, &mut sum)?;
        Some(sum)
    }

    fn number(&self, ast: &Dynamic) -> Option<Term> {
        let mut sum = Sum::default();
        self.collect(ast, 1, &mut sum)?;
        sum.sides().map(|(plus, minus)| (plus - minus).sign_extend(128))
    }

    fn collect(&self, ast: &Dynamic, factor: i128, sum: &mut Sum) -> Option<()> {
        let numeral = |ast: &Dynamic| ast.as_int().filter(|_| ast.kind() == z3::AstKind::Numeral)?.as_i128();
        if let Some(value) = numeral(ast) {
            sum.constant = sum.constant.checked_add(value.checked_mul(factor)?)?;
            return Some(());
        }
        if ast.kind() == z3::AstKind::Var {
            // SAFETY: the context is alive, and the AST is one of its bound variables.
            let index = unsafe { z3_sys::Z3_get_index_value(ast.get_ctx().get_z3_context(), ast.get_z3_ast()) };
            let parameter = *self.parameters.get(index as usize)?;
            sum.multiples.push((parameter.resize(128, (self.is_signed)(parameter)), factor));
            return Some(());
        }
        let term = match (ast.safe_decl().ok()?.kind(), &ast.children()[..]) {
            (DeclKind::Add, parts) => return parts.iter().try_for_each(|part| self.collect(part, factor, sum)),
            (DeclKind::Sub, [a, b]) => {
                return self.collect(a, factor, sum).and_then(|()| self.collect(b, -factor, sum));
            }
            (DeclKind::Uminus, [a]) => return self.collect(a, -factor, sum),
            (DeclKind::Mul, [a, b]) => return self.collect(b, factor.checked_mul(numeral(a)?)?, sum),
            (DeclKind::Ite, [condition, a, b]) => self.formula(condition)?.ite(self.number(a)?, self.number(b)?),
            (DeclKind::Mod, [a, b]) => modulo(self.number(a)?, numeral(b).filter(|&modulus| modulus > 1)?),
            _ => return None,
        };
        sum.multiples.push((term, factor));
        Some(())
    }
}

fn modulo(term: Term, modulus: i128) -> Term {
    if (modulus as u128).is_power_of_two() {
        return term.extract(0, modulus.ilog2() as u8).zero_extend(128);
    }
    let narrow = term.extract(0, term.range().signed_bits().max(modulus.ilog2() as u8 + 2));
    let modulus = narrow.with_value(modulus as u128);
    let remainder = narrow.binary(Operator::Remainder { signed: true }, modulus);
    remainder.is_negative().ite(remainder + modulus, remainder).zero_extend(128)
}

impl Sum {
    /// The positive and the negative part of the sum, in 64 bits if both fit.
    fn sides(&self) -> Option<(Term, Term)> {
        let side = |sign: i128, width: u8| {
            let constant = if sign < 0 { self.constant.wrapping_neg() } else { 0 };
            let multiples = self.multiples.iter().filter(|(_, factor)| factor.signum() == sign);
            multiples.fold(Term::constant(constant as u128, width), |total, &(term, factor)| {
                total + term.extract(0, width) * Term::constant(factor.unsigned_abs(), width)
            })
        };
        let bits = [1, -1].map(|sign| side(sign, 128).range().signed_bits()).into_iter().max()?;
        let width = if bits <= 64 { 64 } else { 128 };
        Some((side(1, width), side(-1, width)))
    }
}
