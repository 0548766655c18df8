//! Arithmetic circuits. A word is its bits, the lowest first.

use super::circuit::{Bit, Circuit};

pub(super) fn complement(word: &[Bit]) -> Vec<Bit> {
    word.iter().map(|&bit| !bit).collect()
}

impl Circuit<'_> {
    pub fn choose(&mut self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Vec<Bit> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.ite(condition, a, b)).collect()
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let agreements: Vec<Bit> = a.iter().zip(b).map(|(&a, &b)| !self.xor(a, b)).collect();
        self.all(agreements)
    }

    pub fn less(&mut self, a: &[Bit], b: &[Bit], signed: bool) -> Bit {
        (0..a.len()).fold(Bit::FALSE, |below, index| {
            let is_sign = signed && index == a.len() - 1;
            self.majority([a[index].flipped_if(!is_sign), b[index].flipped_if(is_sign), below])
        })
    }

    /// The sum, and the carry out of it.
    pub fn sum(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> (Vec<Bit>, Bit) {
        let digits = a.iter().zip(b).map(|(&a, &b)| {
            let half = self.xor(a, b);
            let digit = self.xor(half, carry);
            carry = self.majority([a, b, carry]);
            digit
        });
        (digits.collect(), carry)
    }

    pub fn product(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let rows = |word: &[Bit]| word.iter().filter(|&&bit| bit != Bit::FALSE).count();
        let (a, b) = if rows(a) < rows(b) { (b, a) } else { (a, b) };
        let mut total = vec![Bit::FALSE; a.len()];
        for (place, &digit) in b.iter().enumerate().filter(|&(_, &digit)| digit != Bit::FALSE) {
            let row: Vec<Bit> = a[..a.len() - place].iter().map(|&bit| self.and(bit, digit)).collect();
            self.accumulate(&mut total[place..], &row, Bit::FALSE);
        }
        total
    }

    /// `total + word * factor`. A run of ones in the factor costs one subtraction and one addition.
    pub fn add_multiple(&mut self, mut total: Vec<Bit>, word: &[Bit], mut factor: u128) -> Vec<Bit> {
        for place in 0..word.len() {
            let subtracts = factor & 3 == 3;
            if subtracts {
                self.accumulate(&mut total[place..], &complement(word), Bit::TRUE);
            } else if factor & 1 == 1 {
                self.accumulate(&mut total[place..], word, Bit::FALSE);
            }
            factor = factor.wrapping_add(subtracts.into()) >> 1;
        }
        total
    }

    fn accumulate(&mut self, total: &mut [Bit], row: &[Bit], carry: Bit) {
        let (sum, _) = self.sum(total, row, carry);
        total.copy_from_slice(&sum);
    }

    /// The quotient and the remainder.
    pub fn divide(&mut self, a: &[Bit], b: &[Bit], signed: bool) -> (Vec<Bit>, Vec<Bit>) {
        let [a_sign, b_sign] = [a, b].map(|word| if signed { word[word.len() - 1] } else { Bit::FALSE });
        let (a_size, b_size) = (self.negated_if(a_sign, a), self.negated_if(b_sign, b));
        let (quotient, remainder) = self.long_division(&a_size, &b_size);
        let signs_differ = self.xor(a_sign, b_sign);
        (self.negated_if(signs_differ, &quotient), self.negated_if(a_sign, &remainder))
    }

    fn long_division(&mut self, a: &[Bit], b: &[Bit]) -> (Vec<Bit>, Vec<Bit>) {
        let significant = b.iter().rposition(|&bit| bit != Bit::FALSE).map_or(0, |top| top + 1);
        let subtrahend = complement(&[&b[..significant], &[Bit::FALSE]].concat());
        let (mut quotient, mut remainder) = (a.to_vec(), vec![Bit::FALSE; significant]);
        for place in (0..a.len()).rev() {
            remainder.insert(0, a[place]);
            let (difference, fits) = self.sum(&remainder, &subtrahend, Bit::TRUE);
            // A remainder has no more digits than have come down.
            let digits = significant.min(a.len() - place);
            remainder = self.choose(fits, &difference[..digits], &remainder);
            remainder.resize(significant, Bit::FALSE);
            quotient[place] = fits;
        }
        remainder.resize(a.len(), Bit::FALSE);
        let is_by_zero = self.all(complement(b));
        (quotient, self.choose(is_by_zero, a, &remainder))
    }

    fn negated_if(&mut self, condition: Bit, word: &[Bit]) -> Vec<Bit> {
        let flipped: Vec<Bit> = word.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.sum(&flipped, &vec![Bit::FALSE; word.len()], condition).0
    }

    pub fn shift_right(&mut self, word: &[Bit], count: &[Bit], fill: Bit) -> Vec<Bit> {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        let mut word = word.to_vec();
        for (stage, &moves) in count.iter().enumerate().take(stages) {
            let moved: Vec<Bit> =
                (0..word.len()).map(|index| *word.get(index + (1 << stage)).unwrap_or(&fill)).collect();
            word = self.choose(moves, &moved, &word);
        }
        let is_small = self.all(complement(&count[stages..]));
        self.choose(is_small, &word, &vec![fill; word.len()])
    }

    pub fn shift_left(&mut self, word: &[Bit], count: &[Bit]) -> Vec<Bit> {
        let mirrored: Vec<Bit> = word.iter().rev().copied().collect();
        self.shift_right(&mirrored, count, Bit::FALSE).into_iter().rev().collect()
    }
}
