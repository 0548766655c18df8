//! Searches on threads of their own, of which only a few run at a time.
//!
//! A search gives way when its effort, over its share, is ahead of another's. With one at a time, the order of
//! turns depends on nothing but the program, and so does the winner.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{panic, thread};

use crate::task::{Cancel, Stop, affordable_stack};
use crate::tuning::MILLISECOND;

/// Terms are walked by recursion, and those of a long run are deep.
const STACK_BYTES: usize = 1 << 30;

/// When a search begins, and how much effort it may spend for each unit of the race's clock.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub delay: u64,
    pub share: u64,
}

struct Track {
    lanes: Mutex<Vec<Lane>>,
    turn: Condvar,
    cancel: Cancel,
}

struct Lane {
    /// `None` once the search has ended.
    clock: Option<u64>,
    is_running: bool,
}

/// Gets a lane's number, a flag that tells it to stop, and a function to call now and then with its effort so far.
type Runner<'a, T> = dyn Fn(usize, &Cancel, &dyn Fn(u64)) -> Result<T, Stop> + Sync + 'a;

/// Gives the first result with its lane, or else each lane's reason. A lane that fails or panics ends alone: the
/// evidence of the others is checked all the same.
pub(super) fn race<T: Send>(
    paces: &[Pace],
    at_once: usize,
    cancel: &Cancel,
    search: &Runner<T>,
) -> Result<(usize, T), Vec<Stop>> {
    let lanes =
        paces.iter().enumerate().map(|(index, pace)| Lane { clock: Some(pace.delay), is_running: index < at_once });
    let track = &Track { lanes: Mutex::new(lanes.collect()), turn: Condvar::new(), cancel: Cancel::default() };
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for (index, &pace) in paces.iter().enumerate() {
            let own_sender = sender.clone();
            let run = move || {
                drop(track.wait_for_turn(index, track.lanes()));
                let pause = |effort: u64| track.pause(index, pace.delay + effort / pace.share);
                let attempt = || track.cancel.check().and_then(|()| search(index, &track.cancel, &pause));
                let result = catching(attempt);
                if let Err(bug @ Stop::Internal(_)) = &result {
                    tracing::warn!("one search ended with an {bug}");
                }
                let is_over = result.is_ok();
                own_sender.send((index, result)).ok();
                if is_over { track.end(Stop::Exhausted) } else { track.leave(index) }
            };
            if thread::Builder::new().stack_size(affordable_stack(STACK_BYTES)).spawn_scoped(scope, run).is_err() {
                sender.send((index, Err(Stop::MemoryLimit))).ok();
                track.end(Stop::MemoryLimit);
            }
        }
        let mut reasons = Vec::new();
        while reasons.len() < paces.len() {
            match results.recv_timeout(Duration::from_millis(10)) {
                Ok((index, Ok(result))) => return Ok((index, result)),
                Ok((_, Err(reason))) => reasons.push(reason),
                Err(_) => drop(cancel.check().map_err(|reason| track.end(reason))),
            }
        }
        Err(reasons)
    })
}

/// Makes a panic a reason to stop.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|cause| Err(Stop::from_panic(&*cause)))
}

impl Track {
    fn pause(&self, index: usize, clock: u64) {
        let mut lanes = self.lanes();
        lanes[index].clock = Some(clock);
        if Self::next(&lanes).is_some_and(|(other, _)| other + MILLISECOND / 4 + other / 64 < clock) {
            self.hand_over(index, &mut lanes);
            drop(self.wait_for_turn(index, lanes));
        }
    }

    fn leave(&self, index: usize) {
        let mut lanes = self.lanes();
        lanes[index].clock = None;
        if lanes[index].is_running {
            self.hand_over(index, &mut lanes);
        }
    }

    fn end(&self, reason: Stop) {
        let _lanes = self.lanes();
        self.cancel.request(reason);
        self.turn.notify_all();
    }

    fn hand_over(&self, index: usize, lanes: &mut [Lane]) {
        if let Some((_, next)) = Self::next(lanes) {
            lanes[next].is_running = true;
            self.turn.notify_all();
        }
        lanes[index].is_running = false;
    }

    /// The clock and the number of the waiting lane that is furthest behind.
    fn next(lanes: &[Lane]) -> Option<(u64, usize)> {
        lanes
            .iter()
            .enumerate()
            .filter(|(_, lane)| !lane.is_running)
            .filter_map(|(index, lane)| Some((lane.clock?, index)))
            .min()
    }

    fn wait_for_turn<'a>(&self, index: usize, lanes: MutexGuard<'a, Vec<Lane>>) -> MutexGuard<'a, Vec<Lane>> {
        let must_wait = |lanes: &mut Vec<Lane>| !lanes[index].is_running && self.cancel.check().is_ok();
        self.turn.wait_while(lanes, must_wait).unwrap_or_else(PoisonError::into_inner)
    }

    fn lanes(&self) -> MutexGuard<'_, Vec<Lane>> {
        self.lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACES: [Pace; 3] = [Pace { delay: 0, share: 1 }; 3];

    #[test]
    fn a_lane_that_fails_ends_alone() {
        let search = |lane: usize, cancel: &Cancel, _: &dyn Fn(u64)| match lane {
            0 => panic!("a bug"),
            1 => Err(Stop::Internal("the proof fails its check".into())),
            _ => cancel.check().map(|()| "verdict"),
        };
        for at_once in 1..=3 {
            assert_eq!(race(&PACES, at_once, &Cancel::default(), &search), Ok((2, "verdict")));
        }
    }

    #[test]
    fn a_panic_is_reported_if_no_lane_decides() {
        let search = |lane: usize, _: &Cancel, _: &dyn Fn(u64)| -> Result<(), Stop> {
            assert!(lane != 0, "a bug");
            Err(Stop::Exhausted)
        };
        assert!(race(&PACES, 1, &Cancel::default(), &search).unwrap_err().contains(&Stop::Internal("a bug".into())));
    }
}
