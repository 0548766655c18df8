//! Seeded tests of the numbers against enumeration.

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use super::*;
use crate::kernel::program::{BinaryOp, Ty, scalar};

const SIDE: i128 = 6;

fn at(form: &Linear, point: [i128; 3]) -> i128 {
    form.constant
        + form.terms.iter().map(|&(unknown, factor)| i128::from(factor) * point[unknown as usize - 1]).sum::<i128>()
}

fn any_form(rng: &mut Rng) -> Linear {
    (1..=3)
        .fold(Linear::from(rng.i128(-9..=9)), |form, unknown| form.plus_times(rng.i128(-2..=2), &Linear::of(unknown)))
}

/// Three unknowns after a few tests, and the points that pass those. `None` if the numbers say that there are none.
fn any_numbers(rng: &mut Rng) -> Option<(Numbers, Vec<[i128; 3]>)> {
    let mut numbers = Numbers::default();
    (0..3).for_each(|_| drop(numbers.fresh((-SIDE, SIDE))));
    let mut points = iproduct!(-SIDE..=SIDE, -SIDE..=SIDE, -SIDE..=SIDE).map(<[i128; 3]>::from).collect_vec();
    for _ in 0..rng.usize(1..5) {
        let (form, kind) = (any_form(rng), rng.u8(..6));
        points.retain(|&point| {
            [at(&form, point) == 0, at(&form, point) != 0, at(&form, point) <= 0][usize::from(kind.min(2))]
        });
        let result = match kind {
            0 => numbers.assume_zero(&form),
            1 => numbers.assume_nonzero(&form),
            _ => numbers.assume_at_most_zero(&form),
        };
        if result.is_err() {
            assert_eq!(points, [[0; 3]; 0]);
            return None;
        }
    }
    Some((numbers, points))
}

#[test]
fn the_values_of_a_form_include_those_at_every_point() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let Some((numbers, points)) = any_numbers(&mut rng) else { continue };
        for form in (0..6).map(|_| any_form(&mut rng)) {
            let values = numbers.values(&form);
            assert!(points.iter().all(|&point| values.contains(at(&form, point))), "{form:?} in {values:?}");
        }
    }
}

#[test]
fn a_chain_of_differences_gives_the_exact_bound() {
    let mut numbers = Numbers::default();
    let unknowns = (0..8).map(|_| numbers.fresh((0, u64::MAX.into()))).collect_vec();
    for pair in unknowns.windows(2) {
        assert!(numbers.assume_at_most_zero(&(&(&pair[0] - &pair[1]) + 3)).is_ok());
    }
    assert_eq!(numbers.bounds(&(&unknowns[7] - &unknowns[0])).0, 21);
    assert_eq!(numbers.bounds(&(&unknowns[2] - &unknowns[5])).1, -9);
    assert!(numbers.assume_at_most_zero(&(&(&unknowns[7] - &unknowns[0]) + -20)).is_err());
}

#[test]
fn a_join_allows_every_point_of_both_sides() {
    let (mut rng, thresholds) = (Rng::with_seed(2), [0, 10].into());
    for (mode, _) in iproduct!([Mode::Merge, Mode::Name, Mode::Widen], 0..100) {
        let (Some(a), Some(b)) = (any_numbers(&mut rng), any_numbers(&mut rng)) else { continue };
        let places = (0..3).map(|_| [any_form(&mut rng), any_form(&mut rng)]).collect_vec();
        let mut join = Join::new([a.0, b.0], mode, true);
        let pair = |forms| Pair {
            forms,
            bounds: (-128, 127),
            pack: Some(0),
            thresholds: &thresholds,
            is_in_bytes: true,
            is_enumeration: false,
        };
        let forms = places.iter().map(|forms| join.add(pair(forms.clone()))).collect_vec();
        let joined = join.finish().0;
        for (side, points) in [a.1, b.1].into_iter().enumerate() {
            for point in rng.choose_multiple(points, 8) {
                let mut there = joined.clone();
                let mut values = forms.iter().zip(&places).map(|(form, place)| form + -at(&place[side], point));
                assert!(values.all(|form| there.assume_zero(&form).is_ok()), "{places:?} at {point:?}");
            }
        }
    }
}

#[test]
fn a_join_keeps_the_equation_of_a_pointer_and_a_count() {
    let (mut numbers, thresholds) = (Numbers::default(), [].into());
    let size = numbers.fresh((16, 1 << 30));
    let mut join = Join::new([numbers.clone(), numbers], Mode::Name, false);
    let pair = |forms| Pair {
        forms,
        bounds: (0, 1 << 40),
        pack: Some(0),
        thresholds: &thresholds,
        is_in_bytes: true,
        is_enumeration: false,
    };
    let [size, left, offset] = [[size.clone(), size.clone()], [size.clone(), &size + -16], [0.into(), 16.into()]]
        .map(|forms| join.add(pair(forms)));
    assert_eq!(join.finish().0.value(&(&(&offset + &left) - &size)), Some(0));
}

#[test]
fn each_operator_allows_what_the_machine_computes() {
    use BinaryOp::{Add, And, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor};
    let mut rng = Rng::with_seed(3);
    for (op, signed, _) in iproduct!(
        [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight],
        [false, true],
        0..120
    ) {
        let (ty, mut numbers) = (Ty::Int { bits: 16, signed }, Numbers::default());
        let [(a, left), (b, right)] = [(); 2].map(|()| {
            let low = [0, 1, 3, 8, 255, -16, rng.i128(-40_000..70_000)][rng.usize(..7)];
            let range = (low, low + [0, 0, 5, 300, 70_000][rng.usize(..5)]);
            let factor = [1, 1, 8][rng.usize(..3)];
            (&numbers.fresh(range) * factor, factor * rng.i128(range.0..=range.1))
        });
        let result = numbers.binary(op, (&a, ty), (&b, ty));
        let result = numbers.wrap(&result, bounds_of(ty).unwrap());
        let bits = |value: i128| scalar::truncate(value as u128, 16);
        let Some(exact) = scalar::binary(op, ty, ty, bits(left), bits(right)) else { continue };
        let equations = [&a + -left, &b + -right, &result + -scalar::number(exact, ty)];
        assert!(
            equations.iter().all(|form| numbers.assume_zero(form).is_ok()),
            "{op:?} of {left} and {right} in {ty:?}"
        );
    }
}

#[test]
fn a_test_of_a_table_narrows_its_index_and_passes_a_terminator() {
    let mut numbers = Numbers::default();
    let (byte, distance) = (numbers.fresh((0, 255)), numbers.fresh((-100, 0)));
    let is_digit = numbers.tabulate([&byte], |[byte]| Some((48..58).contains(&byte).into())).unwrap();
    numbers.exclude(&byte, 0, distance.clone());
    assert!(numbers.assume_nonzero(&is_digit).is_ok());
    assert_eq!((numbers.bounds(&byte), numbers.bounds(&distance)), ((48, 57), (-100, -1)));
}
