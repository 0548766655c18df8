//! What a verification may spend.

use std::time::Duration;

/// Reaching a limit ends a verification in UNKNOWN. CPU time and memory are those of the whole process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// 900 seconds by default.
    pub wall_time: Duration,
    /// It includes that of the preprocessor. None by default.
    pub cpu_time: Option<Duration>,
    /// Resident memory; 15 GB by default.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { wall_time: Duration::from_secs(900), cpu_time: None, memory_bytes: 15_000_000_000 }
    }
}

/// A stack's untouched pages cost nothing, except under `ulimit -v`. Then each gets a small part of the address space.
pub(crate) fn affordable_stack(wanted_bytes: usize) -> usize {
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let soft_limit = limits.lines().find_map(|line| line.strip_prefix("Max address space")?.split_whitespace().next());
    soft_limit.and_then(|bytes| bytes.parse::<usize>().ok()).map_or(wanted_bytes, |bytes| wanted_bytes.min(bytes / 32))
}
