//! Functions of an unknown with few values, kept as tables. A test of `isdigit(c)` or of `c | 0x20` then narrows `c`.

use std::rc::Rc;

use itertools::Itertools;

use super::{Infeasible, Linear, Numbers, Ranges, Unknown, push_recent};
use crate::kernel::logic::count_work;
use crate::tuning::{LARGEST_TABLE, MOST_LINKS};

#[derive(Clone)]
pub(super) struct Table {
    pub source: Linear,
    pub result: Linear,
    /// Each value of the source with that of the result, in order.
    entries: Rc<[(i128, i128)]>,
    /// How many values the two had when they last agreed.
    counts: (i128, i128),
}

impl Table {
    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.entries, &other.entries)
    }

    fn at(&self, source: i128) -> Option<i128> {
        self.entries.binary_search_by_key(&source, |entry| entry.0).ok().map(|index| self.entries[index].1)
    }
}

impl Numbers {
    /// The function's result, if its operands depend on at most one unknown, which has few values, and it is defined for all.
    pub fn tabulate<const N: usize>(
        &mut self,
        operands: [&Linear; N],
        function: impl Fn([i128; N]) -> Option<i128>,
    ) -> Option<Linear> {
        let operands = operands.map(|operand| self.resolve(operand));
        let origins = operands.each_ref().map(|operand| operand.single().map(|(unknown, _)| self.origin(unknown)));
        if operands.iter().any(|operand| operand.terms.len() > 1) {
            return None;
        }
        let Some(root) = origins.iter().flatten().map(|origin| origin.0).dedup().at_most_one().ok()? else {
            return function(operands.map(|operand| operand.constant)).map(Linear::from);
        };
        let values = Some(&self.ranges[&root]).filter(|values| values.count() <= LARGEST_TABLE)?;
        let entry = |source: i128| {
            let mut arguments = [0; N];
            for (argument, (operand, origin)) in arguments.iter_mut().zip(operands.iter().zip(&origins)) {
                let unknown = origin.and_then(|origin| origin.1).map_or(Some(source), |table| table.at(source))?;
                *argument = operand.constant + operand.single().map_or(0, |(_, factor)| factor * unknown);
            }
            Some((source, function(arguments)?))
        };
        let entries: Vec<_> = values.values().map(entry).collect::<Option<_>>()?;
        count_work(entries.len() as u64 / 2);
        Some(self.result_of(Linear::of(root), entries))
    }

    /// Bounds the part of a sum that several tables of one source give, which is often tighter than their ranges say.
    pub(super) fn relate_tables(&mut self, sum: &Linear) {
        let roots = sum
            .terms
            .iter()
            .filter_map(|&term| Some((self.origin(term.0), term)).filter(|(origin, _)| origin.1.is_some()));
        let Some(((root, _), _)) = roots.clone().next() else { return };
        let own = roots.filter(|(origin, _)| origin.0 == root).collect_vec();
        let at = |source| {
            own.iter().map(|((_, table), term)| Some(i128::from(term.1) * (*table)?.at(source)?)).sum::<Option<i128>>()
        };
        let values = (own.len() > 1).then(|| self.ranges[&root].values().map(at).collect::<Option<Vec<_>>>()).flatten();
        let part = Linear { terms: own.iter().map(|own| own.1).collect(), constant: 0 };
        if let Some((low, high)) = values.map(|values| Ranges::of(values).hull()) {
            self.relate(&low.into(), &part);
            self.relate(&part, &high.into());
        }
    }

    /// The source of the table whose result is the unknown, with that table, and otherwise the unknown itself.
    fn origin(&self, unknown: Unknown) -> (Unknown, Option<&Table>) {
        let table = self.tables.iter().find(|table| table.result == Linear::of(unknown));
        let source = table.and_then(|table| table.source.single()).map(|source| source.0);
        source.filter(|source| self.ranges.contains_key(source)).map_or((unknown, None), |source| (source, table))
    }

    fn result_of(&mut self, source: Linear, entries: Vec<(i128, i128)>) -> Linear {
        let (first, last) = (entries[0], entries[entries.len() - 1]);
        let slope = (last.1 - first.1).checked_div(last.0 - first.0).filter(|slope| slope.abs() < 1 << 32).unwrap_or(0);
        if entries.iter().all(|entry| entry.1 - first.1 == slope * (entry.0 - first.0)) {
            return Linear::from(first.1 - slope * first.0).plus_times(slope, &source);
        }
        let agrees =
            |table: &&Table| table.source == source && entries.iter().all(|entry| table.at(entry.0) == Some(entry.1));
        if let Some(table) = self.tables.iter().find(agrees) {
            return table.result.clone();
        }
        let result = self.fresh(Ranges::of(entries.iter().map(|entry| entry.1)));
        let counts = (entries.len() as i128, self.plain_values(&result).count());
        push_recent(
            &mut self.tables,
            Table { source, result: result.clone(), entries: entries.into(), counts },
            MOST_LINKS,
        );
        result
    }

    pub(super) fn narrow_by_tables(&mut self) -> Result<bool, Infeasible> {
        let mut has_changed = false;
        for index in 0..self.tables.len() {
            let Table { source, result, entries, counts } = self.tables[index].clone();
            let (sources, results) = (self.plain_values(&source), self.plain_values(&result));
            if counts != (sources.count(), results.count()) {
                count_work(entries.len() as u64 / 2);
                let left =
                    entries.iter().filter(|entry| sources.contains(entry.0) && results.contains(entry.1)).collect_vec();
                has_changed |= self.narrow(&source, &Ranges::of(left.iter().map(|entry| entry.0)))?;
                has_changed |= self.narrow(&result, &Ranges::of(left.iter().map(|entry| entry.1)))?;
                self.tables[index].counts = (self.plain_values(&source).count(), self.plain_values(&result).count());
            }
        }
        Ok(has_changed)
    }
}
