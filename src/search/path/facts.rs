//! The part of a path's strongest postcondition that needs no quantifier: inputs are named by the variables that hold them.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Path, is_about_state, places_in};
use crate::kernel::logic::{Contents, Kind, Substitution, Symbol, Term, subterms};
use crate::tuning::{LARGEST_FACT, MOST_PATH_CONDITIONS, MOST_STORES};

/// Formulas that hold at a position, about the given symbols and the cells that `reader` reads.
pub(crate) fn at(path: &mut Path, position: usize, symbols: &[Term], reader: Term) -> Vec<Term> {
    let places = symbols.iter().copied().filter(|symbol| !symbol.is_map()).chain(places_in([reader])).unique();
    let values = places.map(|place| (place, path.unfolding.at(position, place))).collect_vec();
    let (mut names, mut holders, mut facts) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    for &(place, value) in &values {
        let (base, step) = value.shifted();
        let name = place - place.with_value(step);
        match base.unextended().map_or(base, |(narrow, _)| narrow) {
            input if matches!(input.kind(), Kind::Symbol(_)) => {
                names.entry(input).or_insert(name.extract(0, input.width()));
            }
            _ => {}
        }
        if base.value().is_none() {
            facts.push(name.equals(*holders.entry(base).or_insert(name)));
        }
    }
    // A state symbol here is the state where the path began, which has no name at the position either.
    let unnamed = |symbol: Term| match symbol.as_symbol() {
        Some(Symbol::State(index)) => symbol.symbol_like(Symbol::Input { index, step: u32::MAX }),
        _ => symbol,
    };
    let mut naming =
        Substitution::new(|_, symbol| Some(names.get(&symbol).copied().unwrap_or_else(|| unnamed(symbol))));
    facts.extend(values.iter().map(|&(place, value)| place.equals(naming.apply(value))));
    let conditions =
        path.conditions(position).iter().rev().flat_map(|condition| condition.conjuncts()).take(MOST_PATH_CONDITIONS);
    facts.extend(conditions.map(|condition| naming.apply(condition)));
    let facts = facts
        .into_iter()
        .flat_map(Term::conjuncts)
        .filter(|&fact| is_about_state(fact) && !fact.contains(Contents::BOUND));
    facts.unique().filter(|fact| fact.size() <= LARGEST_FACT).collect()
}

/// What the latest stores into the maps have left there, in terms of the places that hold their operands.
pub(crate) fn of_stores(path: &mut Path, position: usize, places: &[Term], symbols: &BTreeSet<Term>) -> Vec<Term> {
    let mut naming = Substitution::new(|_, _| None);
    for &place in places.iter().rev() {
        let (base, step) = path.unfolding.at(position, place).shifted();
        if base.value().is_none() {
            naming = naming.with(base, place - place.with_value(step));
        }
    }
    let mut facts = Vec::new();
    for &map in symbols.iter().filter(|symbol| symbol.is_map()) {
        for store in subterms([path.unfolding.at(position, map)], Term::is_map).into_iter().rev().take(MOST_STORES) {
            if let Kind::Store(_, index, value) = store.kind() {
                facts.push(map.select(naming.apply(index)).equals(naming.apply(value)));
            }
        }
    }
    facts.into_iter().filter(|&fact| is_about_state(fact) && fact.size() <= LARGEST_FACT).collect()
}
