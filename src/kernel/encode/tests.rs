//! Formulas against the interpreter, on seeded random programs.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{Choice, Encoding, Runs, View};
use crate::kernel::exec::{Ending, Interpreter, Oracle, Request};
use crate::kernel::facts::Facts;
use crate::kernel::frontend::{self, FrontendOptions};
use crate::kernel::logic::{Meter, Model, Term};
use crate::kernel::passes::{SignedOverflow, instrument};
use crate::kernel::program::{EdgeId, Program};
use crate::kernel::system::{Procedures, System};
use crate::task::{Cancel, Property};
use crate::tuning::SYMBOLIC_STEP;

const PLACES: [&str; 14] = [
    "c",
    "h",
    "i",
    "u",
    "l",
    "global",
    "a[i & 3]",
    "*p",
    "s.low",
    "s.wide",
    "q->wide",
    "((unsigned char *)a)[u % 16]",
    "both.word",
    "both.halves[c & 1]",
];
const OPERATORS: [&str; 15] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "==", ">=", "&&", "||"];

/// A preprocessed program, with the default property's checks.
pub(crate) fn program(source: &str) -> Program {
    program_for("assertions", source)
}

pub(crate) fn program_for(property: &str, source: &str) -> Program {
    let file = tempfile::Builder::new().suffix(".i").tempfile().unwrap();
    std::fs::write(&file, format!("void reach_error(void); int __VERIFIER_nondet_int(void);\n{source}")).unwrap();
    let property = Property::named(property).unwrap();
    let watched_functions = property.error_functions().map(str::to_owned).collect();
    let options = FrontendOptions { watched_functions, ..Default::default() };
    let mut program = frontend::load(&[file.path().into()], &options, &Cancel::default()).unwrap();
    instrument(&mut program, &property, SignedOverflow::Wrap);
    program
}

pub(crate) fn with_encoding(program: &Program, runs: Runs, test: impl for<'e> FnOnce(&'e Encoding<'e>)) {
    test(&Encoding::new(program, &Facts::of(program), &Meter::new(&Cancel::default()), runs));
}

fn expression(rng: &mut Rng, depth: u8) -> String {
    let choice = rng.u8(..if depth == 0 { 4 } else { 14 });
    let (place, operator, number) = (rng.choice(PLACES).unwrap(), rng.choice(OPERATORS).unwrap(), rng.i32(-2..20));
    let mut inner = || expression(rng, depth.saturating_sub(1));
    match choice {
        0 => format!("({number})"),
        1..=3 => place.into(),
        4 => format!("({} ? {} : {})", inner(), inner(), inner()),
        5 => format!("mix({}, {})", inner(), inner()),
        6 => format!("(int)((float){} / 3.0f + (double){place})", inner()),
        7 => format!("(unsigned short)~{}", inner()),
        _ => format!("({} {operator} {})", inner(), inner()),
    }
}

fn statement(rng: &mut Rng, depth: u8) -> String {
    let (place, value) = (rng.choice(PLACES).unwrap(), expression(rng, 2));
    match rng.u8(..if depth == 0 { 7 } else { 10 }) {
        0 => format!("p = {value} ? &a[u % 5] : &s.wide;"),
        1 => format!("if ({value}) s = *q; else *q = s;"),
        2 => format!("{place} ^= __VERIFIER_nondet_int();"),
        3..=6 => format!("{place} = {value};"),
        7 => format!("for (int k = 0; k < 2 && {value}; k++) {{ {} }}", statement(rng, depth - 1)),
        _ => format!("if ({value}) {{ {} }} else {{ {} }}", statement(rng, depth - 1), statement(rng, depth - 1)),
    }
}

/// Fails if a hash of all its variables has the top bit set.
fn random_source(rng: &mut Rng) -> String {
    let body: String = (0..5).map(|_| statement(rng, 2)).collect();
    let hash: String = PLACES.map(|place| format!("hash = (hash ^ {place}) * 2654435761u;")).concat();
    format!(
        "void *calloc(unsigned long, unsigned long);
        int global = 3;
        int mix(short x, unsigned y) {{ global += x; return x < y ? x : y; }}
        int main(void) {{
            signed char c = __VERIFIER_nondet_int(); short h = __VERIFIER_nondet_int();
            int i = __VERIFIER_nondet_int(); unsigned u = __VERIFIER_nondet_int(), hash = 0; long l = -1;
            int a[4] = {{1, i}}, *p = a;
            struct pair {{ int low : 5; int wide; }} s = {{c, h}}, *q = calloc(1, sizeof *q);
            union {{ unsigned word; short halves[2]; }} both = {{u}};
            {body} {hash}
            if (hash >> 31) reach_error();
        }}"
    )
}

/// Gives each execution of an edge the same value.
struct Inputs(u64);

impl Inputs {
    fn at(&self, edge: EdgeId) -> u128 {
        let mut rng = Rng::with_seed(self.0 << 32 | u64::from(edge.raw()));
        [rng.u32(..5), rng.u32(..40), rng.u32(..)][rng.usize(..3)].into()
    }

    fn satisfy(&self, formula: Term, choices: &[Choice]) -> bool {
        let scalars = choices.iter().filter(|choice| choice.region.is_none());
        let values =
            scalars.map(|choice| (choice.value, choice.value.with_value(self.at(choice.edge)).value().unwrap()));
        Model::new(values.collect(), FxHashMap::default()).holds(formula)
    }
}

impl Oracle for Inputs {
    fn answer(&mut self, request: Request) -> Option<u128> {
        Some(if let Request::Value { edge, .. } = request { self.at(edge) } else { 0 })
    }
}

#[test]
fn formulas_agree_with_the_interpreter() {
    let (mut failing, mut passing, mut undefined) = (0, 0, 0);
    for seed in 0..120 {
        let source = random_source(&mut Rng::with_seed(seed));
        let program = program(&source);
        for runs in [Runs::All, Runs::Defined] {
            with_encoding(&program, runs, |encoding| {
                let unrolling = encoding.unroll(3 * SYMBOLIC_STEP, &|_, _| Ok(false), &mut None, |_| ()).unwrap();
                let system: &dyn System = &Procedures::new(encoding, View::default()).unwrap();
                let (mut unfolding, error, _) = system.base_case(24).unwrap();
                let choices = unfolding.choices();
                for mut inputs in (0..8).map(Inputs) {
                    let ending =
                        Interpreter::new(&program).run(&mut inputs, &mut (), 1 << 20, &Cancel::default()).ending;
                    let fails = matches!(ending, Ending::Violation { .. });
                    *(if fails {
                        &mut failing
                    } else if ending.is_safe() {
                        &mut passing
                    } else {
                        &mut undefined
                    }) += 1;
                    if fails || ending.is_safe() || runs == Runs::Defined {
                        let found =
                            [inputs.satisfy(unrolling.error, &unrolling.choices), inputs.satisfy(error, &choices)];
                        assert_eq!(found, [fails; 2], "inputs {} end with {ending:?} in\n{source}", inputs.0);
                    }
                }
            });
        }
    }
    assert!(failing.min(passing).min(undefined) > 100, "{failing}, {passing}, {undefined}");
}
