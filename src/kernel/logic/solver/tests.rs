use super::intervals::{Bisection, Interval};
use super::{Meter, Solver, float, integers};
use crate::kernel::logic::{FloatOp, Kind, Operator, Symbol, Term, random::Generator};
use crate::kernel::program::Rounding;
use crate::task::Cancel;

pub(in crate::kernel::logic) fn with_meter(test: impl for<'m> FnOnce(&'m Meter<'m>)) {
    test(&Meter::new(&Cancel::default()));
}

fn symbols<const N: usize>(width: u8) -> [Term; N] {
    std::array::from_fn(|index| Term::symbol(Symbol::State(index as u32), width))
}

/// A random term's claim to have its value, and the values of its symbols.
fn random_claim(seed: u64) -> (Term, Term) {
    let mut generator = Generator::new(seed);
    let (term, value) = generator.term([1, 8, 32][seed as usize % 3], 3);
    (term.equals(term.with_value(value)), generator.premise())
}

#[test]
fn circuits_compute_what_terms_mean() {
    with_meter(|meter| {
        for seed in 0..3000 {
            let (claim, values) = random_claim(seed);
            let mut solver = Solver::with(meter, values);
            assert!(solver.refutes(&[!claim]).unwrap(), "seed {seed}: {claim:?}");
            assert!(solver.check(&[claim]).unwrap().model().unwrap().holds(claim), "seed {seed}: {claim:?}");
        }
    });
}

#[test]
fn a_small_core_is_still_a_contradiction() {
    with_meter(|meter| {
        let ([x, y], mut random) = (symbols(4), fastrand::Rng::with_seed(1));
        let atoms = [x.is_zero(), y.is_zero(), x.equals(y), x.less(y, true)];
        for _ in 0..500 {
            let mut literal = || atoms[random.usize(..4)] ^ Term::boolean(random.bool());
            let (required, optional) = ([literal()], [(); 6].map(|()| literal()));
            if let Some(core) = Solver::new(meter).small_core(&required, &optional).unwrap() {
                assert!(meter.refutes(required[0] & Term::all(core)).unwrap(), "{required:?} {optional:?}");
            }
        }
    });
}

#[test]
fn integers_never_refute_what_holds() {
    with_meter(|meter| {
        let mut refuted = 0;
        for seed in 0..300 {
            let (claim, values) = random_claim(seed);
            let core =
                |claim| integers::check(&[values], &[claim], 1 << 20, meter).unwrap().and_then(|answer| answer.core());
            assert!(core(claim).is_none(), "seed {seed}: {claim:?}");
            refuted += usize::from(core(!claim).is_some());
        }
        assert!(refuted > 150);
    });
}

#[test]
fn bisection_agrees_with_enumeration() {
    let mut tried = 0;
    for seed in 0..1500 {
        let mut generator = Generator::new(seed);
        let (formula, _) = generator.term(1, 4);
        // Each symbol keeps to a few values around its own.
        let near =
            |&(symbol, value): &(Term, u128)| (symbol - symbol.with_value(value)).less(symbol.with_value(3), false);
        let query = formula & Term::all(generator.symbols.iter().filter(|known| known.0.width() > 2).map(near));
        with_meter(|meter| {
            let Some(mut bisection) = Bisection::new(query, meter) else { return };
            if let Some(model) = meter.within(2000, || bisection.run()).unwrap() {
                assert_eq!(model.is_none(), meter.refutes(query).unwrap(), "seed {seed}: {query:?}");
                tried += 1;
            }
        });
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn intervals_hold_each_float_result() {
    use FloatOp::{Add, Convert, Divide, Equal, Less, LessOrEqual, Multiply, Round, Sqrt, Subtract};
    for seed in 0..4000 {
        let (mut generator, width) = (Generator::new(seed), [32, 64][seed as usize % 2]);
        let mut operand = || {
            let mut three = [(); 3].map(|()| Term::constant(generator.float(width), width));
            three.sort_by_key(|float| float.range().low);
            (three[1], (Interval::Bits(three[0].range().hull(three[2].range())), width))
        };
        let (a, b) = (operand(), operand());
        let binary = [Add, Subtract, Multiply, Divide].map(|op| (op, b, width)).into_iter();
        let unary = [(Sqrt, width), (Round(Rounding::Up), width), (Convert, 96 - width)].into_iter().chain([
            (FloatOp::FromInteger { signed: true }, 32),
            (FloatOp::ToInteger { signed: false }, 32),
            (FloatOp::FitsInteger { bits: 32, signed: true }, 1),
        ]);
        let comparisons = [Equal, Less, LessOrEqual].map(|op| (op, b, 1));
        for (op, b, width) in binary.chain(comparisons).chain(unary.map(|(op, width)| (op, a, width))) {
            let result = Interval::exactly(Term::float(op, a.0, b.0, width).value().unwrap(), width);
            let interval = Interval::of(Kind::Float(op, a.1, b.1), width);
            let may_be_equal = Interval::of(Kind::Eq((result, width), (interval, width)), 1).point(1) != Some(0);
            assert!(may_be_equal, "seed {seed}: {op:?} gives {result:?} outside {interval:?}");
        }
    }
}

#[test]
fn algebra_proves_polynomial_invariants() {
    with_meter(|meter| {
        let [x, y, z, n] = symbols(64);
        let number = |value| x.with_value(value);
        let cubes = |x: Term, y: Term, z: Term, n: Term| {
            x.equals(n * n * n)
                & y.equals(n * n * number(3) + n * number(3) + number(1))
                & z.equals(n * number(6) + number(6))
        };
        assert!(meter.refutes(cubes(x, y, z, n) & !cubes(x + y, y + z, z + number(6), n + number(1))).unwrap());
        assert!(!meter.refutes(cubes(x, y, z, n) & !cubes(x + y, y + z, z + number(5), n + number(1))).unwrap());

        let is_even = y.binary(Operator::Remainder { signed: true }, number(2)).is_zero();
        let half = y.binary(Operator::Divide { signed: true }, number(2));
        let step = (z + x * y).equals(n) & !(z + (x + x) * half).equals(n);
        assert!(meter.refutes(step & is_even).unwrap());
        assert!(!meter.refutes(step).unwrap());
    });
}

#[test]
fn algebra_minds_overflow_before_an_extension() {
    with_meter(|meter| {
        let ([n], wide) = (symbols(32), |term: Term| term.sign_extend(64));
        let (next, one) = (wide(n + n.with_value(1)), Term::constant(1, 64));
        let differs = !(next * next + next).equals((wide(n) + one) * (wide(n) + one + one));
        assert!(meter.refutes(differs & n.less(n.with_value(1000), true)).unwrap());
        assert_eq!(meter.model_of(differs).unwrap().unwrap().value(n), i32::MAX as u128);
    });
}

#[test]
fn a_map_has_one_value_at_each_index() {
    with_meter(|meter| {
        let ([i, j], map) = (symbols(96), Term::map_symbol(Symbol::State(9), 8));
        let differ = !map.select(i).equals(map.select(j));
        assert!(meter.refutes(differ & i.at_most(j, false) & j.at_most(i, false)).unwrap());
        assert!(meter.model_of(differ).unwrap().unwrap().holds(differ));
    });
}

#[test]
fn float_circuits_agree_with_the_interpreter() {
    use FloatOp::{Add, Convert, Divide, Equal, Less, LessOrEqual, Multiply, Round, Sqrt, Subtract};
    use Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
    for seed in 0..3000 {
        let mut generator = Generator::new(seed);
        let (width, other) =
            ([32, 64, 80][seed as usize % 3], [32, 64, 80][(seed as usize % 3 + 1 + seed as usize % 2) % 3]);
        let (a, b) = (Term::constant(generator.float(width), width), Term::constant(generator.float(width), width));
        let (bits, signed) = ([8, 32, 64, 128][generator.rng.usize(..4)], generator.rng.bool());
        let integer = Term::constant(generator.value(bits), bits);
        let cases = [Add, Subtract, Multiply, Divide].map(|op| (op, a, b, width)).into_iter();
        let cases = cases.chain([Equal, Less, LessOrEqual].map(|op| (op, a, b, 1)));
        let cases =
            cases.chain([NearestEven, NearestAway, Up, Down, TowardZero].map(|mode| (Round(mode), a, a, width)));
        let cases = cases.chain([
            (Sqrt, a, a, width),
            (Convert, a, a, other),
            (FloatOp::FromInteger { signed }, integer, integer, width),
            (FloatOp::ToInteger { signed }, a, a, bits),
            (FloatOp::FitsInteger { bits, signed }, a, a, 1),
        ]);
        for (op, a, b, width) in cases {
            let (spelt_out, folded) = (float::expand(op, a, b, width), Term::float(op, a, b, width));
            assert_eq!(spelt_out.value(), folded.value(), "{op:?} of {:x?} and {:x?}", a.value(), b.value());
        }
    }
}
