//! What a verification may spend.

use std::time::Duration;

/// Reaching a limit ends a verification in UNKNOWN. CPU time and memory are those of the whole process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// 900 seconds by default.
    pub wall_time: Duration,
    /// None by default.
    pub cpu_time: Option<Duration>,
    /// Resident memory; 15 GB by default.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { wall_time: Duration::from_secs(900), cpu_time: None, memory_bytes: 15_000_000_000 }
    }
}
