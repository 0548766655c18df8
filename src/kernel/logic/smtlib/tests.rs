use itertools::Itertools;
use rustc_hash::FxHashSet;
use z3::SatResult;

use super::z3::Method;
use super::{script, z3_refutes};
use crate::kernel::logic::random::Generator;
use crate::kernel::logic::solver::tests::with_meter;
use crate::kernel::logic::{FloatOp, Kind, Meter, Operator, Solver, Symbol, Term, subterms};

fn symbols<const N: usize>(width: u8) -> [Term; N] {
    std::array::from_fn(|index| Term::symbol(Symbol::State(index as u32), width))
}

/// Whether our solver refutes the formula, and whether Z3 does.
fn refutations<'m>(formula: Term, meter: &'m Meter<'m>) -> [bool; 2] {
    [Solver::with(meter, formula).refutes(&[]).unwrap(), z3_refutes(formula, meter).unwrap()]
}

/// The name of the term's operation, such as `Add`, `Binary Divide` or `Float Sqrt`.
fn operation(term: Term) -> String {
    let first_word = |text: String| text.split(|letter: char| !letter.is_alphabetic()).next().unwrap().to_owned();
    match term.kind() {
        Kind::Binary(operator, ..) => format!("Binary {}", first_word(format!("{operator:?}"))),
        Kind::Float(op, ..) => format!("Float {}", first_word(format!("{op:?}"))),
        kind => first_word(format!("{:?}", kind.map(drop))),
    }
}

/// The generator computes each value without a solver. Its maps have every kind, and a read expands all but the symbols.
#[test]
fn both_solvers_find_the_values_of_random_terms_of_every_kind() {
    let mut seen = FxHashSet::default();
    with_meter(|meter| {
        for seed in 0..300 {
            let mut generator = Generator::of_every_kind(seed);
            let (term, value) = generator.term([1, 8, 32, 32, 64, 80][seed as usize % 6], 2 + seed as u8 % 5 / 4);
            let (claim, premise) = (term.equals(term.with_value(value)), generator.premise());
            assert_eq!(refutations(premise & !claim, meter), [true; 2], "seed {seed}: {claim:?}");
            assert_eq!(refutations(premise & claim, meter), [false; 2], "seed {seed}: {claim:?}");
            seen.extend(subterms([claim], |_| true).into_iter().map(operation));
        }
    });
    // 18 kinds without an operator, 4 operators on vectors, and 13 on floats.
    assert_eq!(seen.len(), 18 + 4 + 13, "{:?}", seen.iter().sorted().collect_vec());
}

#[test]
fn the_solvers_agree_on_random_formulas() {
    with_meter(|meter| {
        let mut refuted = 0;
        for seed in 0..200 {
            let mut generator = Generator::new(seed);
            let formula = Term::all([(); 3].map(|()| generator.term(1, 3).0));
            let [ours, z3s] = refutations(formula, meter);
            assert_eq!(ours, z3s, "seed {seed}: {formula:?}");
            refuted += usize::from(ours && !formula.is_false());
        }
        assert!(refuted >= 3, "{refuted}");
    });
}

#[test]
fn no_method_of_z3s_refutes_what_holds() {
    with_meter(|meter| {
        for (seed, method) in (0..100).cartesian_product([Method::Polynomials, Method::Integers]) {
            let mut generator = Generator::new(seed);
            let (term, value) = generator.term([1, 8, 32][seed as usize % 3], 3);
            let formula = term.equals(term.with_value(value)) & generator.premise();
            if formula.value().is_none() {
                assert_ne!(method.check(formula, 50_000, meter).unwrap(), SatResult::Unsat, "{method:?}: {formula:?}");
            }
        }
    });
}

/// Bit-blasting decides neither.
#[test]
fn z3_confirms_polynomial_invariants() {
    let ([x, y, power], [a, z]) = (symbols(64), symbols(32));
    let wide = |term: Term| term.sign_extend(64);
    let series = |x: Term, y: Term| (wide(z) * x + wide(a)).equals(x + power * y);
    let (less_one, next) = (wide(z - z.with_value(1)), wide(z) * x);
    let cases = [
        (Method::Polynomials, series(x, y) & !series(next + wide(a), wide(z) * y)),
        (Method::Integers, !z.is_negative() & !(less_one * x).equals(next - x)),
    ];
    with_meter(|meter| {
        for (method, formula) in cases {
            assert_eq!(method.check(formula, 2_000_000, meter).unwrap(), SatResult::Unsat, "{method:?}");
        }
    });
}

/// Many operations share one query, since most of a small query's time goes to starting Z3.
#[test]
fn z3_computes_floats_as_the_interpreter_does() {
    with_meter(|meter| {
        for seed in 0..100 {
            let (mut generator, mut premises, mut claims) = (Generator::new(seed), Vec::new(), Vec::new());
            for index in 0..15 {
                let width = [1, 32, 64, 80, [8, 128][seed as usize % 2]][index as usize % 5];
                let (op, bits) = generator.float_operation(width);
                let is_integer = matches!(op, FloatOp::FromInteger { .. });
                let [a, b] = [(); 2].map(|()| if is_integer { generator.value(bits) } else { generator.float(bits) });
                let [a, b] =
                    [a, if generator.rng.u8(..6) == 0 { a } else { b }].map(|bits_of| Term::constant(bits_of, bits));
                let [x, y] = [0, 1].map(|step| Term::symbol(Symbol::Input { index, step }, bits));
                premises.push(x.equals(a) & y.equals(b));
                claims.push(Term::float(op, x, y, width).equals(Term::float(op, a, b, width)));
            }
            let holds = |premise, claim: Term| z3_refutes(premise & !claim, meter).unwrap();
            let (premise, claim) = (Term::all(premises.clone()), Term::all(claims.clone()));
            if !holds(premise, claim) {
                panic!("seed {seed}: {:?}", premises.iter().zip(&claims).find(|&(&a, &b)| !holds(a, b)));
            }
            assert!(!holds(premise, !claim), "seed {seed}: the premises contradict each other");
        }
    });
}

#[test]
fn division_and_shifts_are_total_in_the_same_way() {
    let ([x, y], values) = (symbols(8), [0, 1, 7, 8, 0x7f, 0x80, 0xff].map(|value| Term::constant(value, 8)));
    let signed =
        |signed| [Operator::Divide { signed }, Operator::Remainder { signed }, Operator::ShiftRight { signed }];
    with_meter(|meter| {
        for operator in [signed(false), signed(true)].concat().into_iter().chain([Operator::ShiftLeft]) {
            let differs =
                |(a, b): (Term, Term)| x.equals(a) & y.equals(b) & !x.binary(operator, y).equals(a.binary(operator, b));
            let any_differs = Term::any(values.into_iter().cartesian_product(values).map(differs));
            assert_eq!(refutations(any_differs, meter), [true; 2], "{operator:?}");
        }
    });
}

#[test]
fn the_solvers_know_the_same_of_memory_and_addresses() {
    let ([index, other, cell, offset], map) = (symbols(64), Term::map_symbol(Symbol::State(9), 64));
    let [first, second] = [1 << 40, 2 << 40].map(|object| index.with_value(object));
    let (own, shared) = (Term::address(first, offset), Term::shared_address(second, offset));
    let formulas = [
        (index.equals(other) & !map.select(index).equals(map.select(other)), true),
        (!map.select(index).equals(map.select(other)), false),
        (cell.equals(own) & !cell.object_at().equals(first), true),
        (cell.equals(own) & !cell.offset_at().equals(offset), true),
        (cell.equals(own) & cell.equals(Term::address(second, index)), true),
        (cell.equals(own) & cell.equals(Term::address(other, index)), false),
        (cell.equals(own) & cell.is_zero(), true),
        (cell.equals(own) & cell.equals(shared), false),
        (cell.equals(shared) & cell.is_zero(), true),
        (cell.equals(shared) & !cell.object_at().equals(second), false),
    ];
    with_meter(|meter| {
        for (formula, is_contradiction) in formulas {
            assert_eq!(refutations(formula, meter), [is_contradiction; 2], "{formula:?}");
        }
    });
}

#[test]
fn a_script_states_its_axioms_and_keeps_its_title_in_a_comment() {
    let [cell, object] = symbols(64);
    let text = script("two\nlines", cell.equals(Term::address(object, cell)));
    assert!(text.starts_with("; two lines\n(set-logic QF_ABV)\n") && text.ends_with("(check-sat)\n"), "{text}");
    assert!(text.contains("; Axiom: the address of a pointer leads back to its object.\n(assert "), "{text}");
}
