//! Random schedules. Most faults need few changes of thread (Musuvathi and Qadeer, 2007), or one thread that lags.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::kernel::exec::Threads;
use crate::kernel::program::LocId;

/// How often the threads of one run have yielded at each location.
#[derive(Default)]
pub(super) struct Scheduler(FxHashMap<LocId, u32>);

impl Scheduler {
    pub fn reset(&mut self) {
        self.0.clear();
    }

    /// The position of the next thread, after so many earlier choices. The seed sets how often threads change at first,
    /// for how long, and how often after that; and which thread, if any, runs only when it must from some point on.
    pub fn next_thread(&mut self, seed: u64, earlier: usize, threads: &Threads, rng: &mut Rng) -> u128 {
        let mut style = Rng::with_seed(seed);
        let (at_first, length) = (1 << style.u8(..4), 4 << (2 * style.u8(..5)));
        let later = [4, 64, 1024, u32::MAX][style.usize(..4)];
        let (laggard, lags_from) = ([0, 1, 1, style.u64(2..5)][style.usize(..4)], style.usize(..8));
        // One style changes threads mostly at new places, so that those after a long loop get their share.
        if let Some(location) = threads.location().filter(|_| style.u8(..3) == 0) {
            let visits = self.0.entry(location).or_default();
            *visits += 1;
            // The thread that ran before is the last. Among thousands, it would hardly ever be drawn again.
            let other = if rng.bool() { threads.count() - 1 } else { rng.usize(..threads.count()) };
            return if rng.u32(..=*visits) == 0 { other as u128 } else { 0 };
        }
        let changes = rng.u32(..if earlier < length { at_first } else { later }) == 0;
        let position = if changes { rng.usize(..threads.count()) } else { 0 };
        match laggard {
            0 => position as u128,
            // Until it lags, the first thread gets on with making the others.
            1 if earlier < lags_from => 0,
            _ => {
                (position + usize::from(earlier >= lags_from && threads.numbers().nth(position) == Some(laggard)))
                    as u128
            }
        }
    }
}
