//! Random schedules. Most faults need few changes of thread (Musuvathi and Qadeer, 2007), or one thread that lags.

use fastrand::Rng;

use crate::kernel::exec::Threads;

/// The position of the next thread, after so many earlier choices. The seed sets how often threads change at first, for
/// how long, and how often after that; and which thread, if any, runs only when it must from some point on.
pub(super) fn next_thread(seed: u64, earlier: usize, threads: &Threads, rng: &mut Rng) -> u128 {
    let mut style = Rng::with_seed(seed);
    let (at_first, length) = (1 << style.u8(..4), 4 << (2 * style.u8(..5)));
    let later = [4, 64, 1024, u32::MAX][style.usize(..4)];
    let (laggard, lags_from) = ([0, 1, 1, style.u64(2..5)][style.usize(..4)], style.usize(..8));
    let changes = rng.u32(..if earlier < length { at_first } else { later }) == 0;
    let position = if changes { rng.usize(..threads.count()) } else { 0 };
    match laggard {
        0 => position as u128,
        // Until it lags, the first thread gets on with making the others.
        1 if earlier < lags_from => 0,
        _ => (position + usize::from(earlier >= lags_from && threads.numbers().nth(position) == Some(laggard))) as u128,
    }
}
