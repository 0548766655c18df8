//! The values that something took over time, thinned to a bounded number.

use std::time::Duration;

/// The most entries that a history keeps.
const CAPACITY: usize = 48;

/// The first and the last entry are always kept; those between are spread over the time that has passed.
#[derive(Clone, Debug)]
pub(super) struct History<T> {
    entries: Vec<(Duration, T)>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<T> History<T> {
    pub fn push(&mut self, time: Duration, value: T) {
        self.entries.push((time, value));
        if self.entries.len() > CAPACITY {
            let gap = |index: &usize| self.entries[index + 1].0.saturating_sub(self.entries[index - 1].0);
            let most_crowded = (1..CAPACITY).min_by_key(gap).unwrap_or(1);
            self.entries.remove(most_crowded);
        }
    }

    /// The value in force at a time.
    pub fn at(&self, time: Duration) -> Option<&T> {
        self.entries.iter().rfind(|(since, _)| *since <= time).map(|(_, value)| value)
    }

    pub fn times(&self) -> impl Iterator<Item = Duration> {
        self.entries.iter().map(|&(time, _)| time)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn stays_bounded_and_spread_and_keeps_both_ends() {
        let mut history = History::default();
        for second in 0..10_000 {
            history.push(Duration::from_secs(second), second);
        }
        assert_eq!(history.times().count(), CAPACITY);
        assert_eq!(history.at(Duration::ZERO), Some(&0));
        assert_eq!(history.at(Duration::MAX), Some(&9_999));
        assert!(history.times().tuple_windows().all(|(earlier, later)| (later - earlier).as_secs() < 500));
    }
}
