//! Holding work to its limits from outside, because a solver does not always answer an interrupt.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use cpu_time::ProcessTime;

use crate::task::{Cancel, Limits, Stop, affordable_stack};

/// Passes over expressions recurse. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;
const POLL: Duration = Duration::from_millis(25);

/// Runs `work` on a thread of its own and calls `tick` while it waits. At a limit or an interrupt it asks the work to
/// stop and returns without waiting for it. A panic becomes [`Stop::Internal`].
pub(crate) fn supervise<T: Send + 'static>(
    limits: &Limits,
    interrupt: &Cancel,
    tick: &mut dyn FnMut(),
    work: impl FnOnce(&Cancel) -> T + Send + 'static,
) -> Result<T, Stop> {
    let (start, cpu_start) = (Instant::now(), limits.cpu_time.map(|_| cpu_time()));
    let check_limits = || match () {
        () if start.elapsed() >= limits.wall_time => Err(Stop::Timeout),
        () if limits.cpu_time.zip(cpu_start).is_some_and(|(limit, start)| cpu_time() >= start + limit) => {
            Err(Stop::CpuLimit)
        }
        () if memory_figure("VmRSS:").is_some_and(|bytes| bytes > limits.memory_bytes) => Err(Stop::MemoryLimit),
        () => Ok(()),
    };
    let cancel = Cancel::default();
    let (sender, receiver) = mpsc::channel();
    let flag = cancel.clone();
    let worker = move || sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(&flag)))).ok();
    thread::Builder::new()
        .name("worker".into())
        .stack_size(affordable_stack(STACK_BYTES))
        .spawn(worker)
        .map_err(|_| Stop::MemoryLimit)?;
    let result = loop {
        match receiver.recv_timeout(POLL.min(limits.wall_time)) {
            Ok(result) => break result.map_err(|panic| Stop::from_panic(&*panic)),
            Err(RecvTimeoutError::Disconnected) => break Err(Stop::Internal("the worker vanished".into())),
            Err(RecvTimeoutError::Timeout) => match interrupt.check().and_then(|()| check_limits()) {
                Ok(()) => tick(),
                Err(stop) => break Err(stop),
            },
        }
    };
    result.inspect_err(|stop| cancel.request(stop.clone()))
}

/// Of this process and all that it has started, such as the preprocessor, whether or not they have ended.
fn cpu_time() -> Duration {
    /// Linux gives times in hundredths of a second, whatever its own clock.
    const TICK: Duration = Duration::from_millis(10);
    let (mut ticks, mut pending) = (0, vec!["self".to_owned()]);
    while let Some(process) = pending.pop() {
        let status = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        // After the name come 11 other fields, then the process's own two times, and those of the children that it reaped.
        let times = status.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
        ticks += times.skip(if process == "self" { 2 } else { 0 }).flat_map(str::parse::<u32>).sum::<u32>();
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
        }
    }
    ProcessTime::now().as_duration() + TICK * ticks
}

pub(crate) fn peak_memory_bytes() -> Option<u64> {
    memory_figure("VmHWM:")
}

fn memory_figure(key: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Supervises work that never looks at its flag.
    fn stuck(limits: Limits, interrupt: &Cancel) -> Result<(), Stop> {
        let (_keep_open, receiver) = mpsc::channel::<()>();
        supervise(&limits, interrupt, &mut || {}, move |_| receiver.recv().unwrap_or(()))
    }

    #[test]
    fn each_limit_ends_work_that_ignores_it() {
        let (limits, calm) = (Limits::default(), Cancel::default());
        assert_eq!(stuck(Limits { wall_time: Duration::ZERO, ..limits }, &calm), Err(Stop::Timeout));
        assert_eq!(stuck(Limits { cpu_time: Some(Duration::ZERO), ..limits }, &calm), Err(Stop::CpuLimit));
        assert_eq!(stuck(Limits { memory_bytes: 1, ..limits }, &calm), Err(Stop::MemoryLimit));
        calm.request(Stop::Interrupted);
        assert_eq!(stuck(limits, &calm), Err(Stop::Interrupted));
    }

    #[test]
    fn a_panic_is_an_internal_error_of_one_line() {
        let result = supervise::<()>(&Limits::default(), &Cancel::default(), &mut || {}, |_| panic!("bad {}\nmore", 1));
        assert_eq!(result, Err(Stop::Internal("bad 1".into())));
    }
}
