//! A language as a regular expression, by eliminating states (Brzozowski and McCluskey, 1963).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::Alphabet;
use super::language::Language;

/// Past this many letters, an expression helps no reader.
const MOST_LETTERS: usize = 60;

/// A sequence; the empty one stands for the empty trace.
type Regex = Vec<Factor>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Factor {
    Letter(usize),
    Either(Vec<Regex>),
    Star(Regex),
}

impl Language {
    /// `None` if it would be too long.
    pub(super) fn regex(&self, alphabet: &Alphabet) -> Option<String> {
        let Some(end) = self.accepting else { return Some("∅".into()) };
        let mut ways = BTreeMap::<(usize, usize), Regex>::new();
        for (from, moves) in self.moves.iter().enumerate() {
            for (&letter, &to) in moves {
                add(&mut ways, (from, to), vec![Factor::Letter(letter)])?;
            }
        }
        // No letter leads back to the start, or on from the end.
        let mut inner = (1..self.moves.len()).filter(|&state| state != end).collect_vec();
        while let Some(cheapest) = (0..inner.len()).min_by_key(|&at| (detours(&ways, inner[at]), Reverse(inner[at]))) {
            let state = inner.swap_remove(cheapest);
            let turns = Vec::from_iter(ways.remove(&(state, state)).map(Factor::Star));
            let into = ways.extract_if(.., |&(_, to), _| to == state).collect_vec();
            let out = ways.extract_if(.., |&(from, _), _| from == state).collect_vec();
            for (((from, _), before), ((_, to), after)) in into.iter().cartesian_product(&out) {
                add(&mut ways, (*from, *to), [&before[..], &turns, after].concat())?;
            }
        }
        Some(spell(&ways[&(0, end)], alphabet))
    }
}

fn detours(ways: &BTreeMap<(usize, usize), Regex>, state: usize) -> usize {
    let others = || ways.keys().filter(|(from, to)| from != to);
    others().filter(|way| way.1 == state).count() * others().filter(|way| way.0 == state).count()
}

fn add(ways: &mut BTreeMap<(usize, usize), Regex>, ends: (usize, usize), way: Regex) -> Option<()> {
    let way = ways.remove(&ends).into_iter().fold(way, either);
    (letters(&way) <= MOST_LETTERS).then(|| _ = ways.insert(ends, way))
}

/// What the two begin and end with stands outside the choice.
fn either(a: Regex, b: Regex) -> Regex {
    let before = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let after = a[before..].iter().rev().zip(b[before..].iter().rev()).take_while(|(a, b)| a == b).count();
    let options = [&a, &b].into_iter().flat_map(|whole| match &whole[before..whole.len() - after] {
        [Factor::Either(options)] => options.clone(),
        middle => vec![middle.to_vec()],
    });
    let middle = match &options.sorted().collect_vec()[..] {
        [none, some]
            if let (true, Some((Factor::Star(body), once))) = (none.is_empty(), some.split_last())
                && body == once =>
        {
            Factor::Star(body.clone())
        }
        options => Factor::Either(options.to_vec()),
    };
    [&a[..before], &[middle], &a[a.len() - after..]].concat()
}

fn letters(regex: &Regex) -> usize {
    let in_factor = |factor: &Factor| match factor {
        Factor::Letter(_) => 1,
        Factor::Either(options) => options.iter().map(letters).sum(),
        Factor::Star(body) => letters(body),
    };
    regex.iter().map(in_factor).sum()
}

fn spell(regex: &Regex, alphabet: &Alphabet) -> String {
    let group = |options: &[Regex]| format!("({})", options.iter().map(|option| spell(option, alphabet)).join("|"));
    let factor = |factor: &Factor| match factor {
        Factor::Letter(letter) => alphabet.letters[*letter].name.clone(),
        Factor::Either(options) if options[0].is_empty() => group(&options[1..]) + "?",
        Factor::Either(options) => group(options),
        Factor::Star(body) => match &body[..] {
            [Factor::Either(options)] => group(options) + "*",
            _ => group(std::slice::from_ref(body)) + "*",
        },
    };
    regex.iter().map(factor).join(" ")
}
