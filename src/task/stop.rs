//! Why work ends without a verdict, and the flag that asks it to.

use std::any::Any;
use std::sync::{Arc, OnceLock};

/// The reason of an UNKNOWN. Its text is one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    #[error("timeout")]
    Timeout,
    #[error("CPU time limit")]
    CpuLimit,
    #[error("memory limit")]
    MemoryLimit,
    #[error("interrupted")]
    Interrupted,
    /// A run can reach something that is not modelled. The text names it and its place.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// The only failing runs found have undefined behaviour first. The text names it and its place.
    #[error("undefined behaviour: {0}")]
    Undefined(String),
    /// No run fails, but only because each ends at a failed assumption. The text says where.
    #[error("vacuous: {0}")]
    Vacuous(String),
    /// No run fails that keeps to the bound of `--unwind`, and some run goes past it.
    #[error("safe up to {0} iterations")]
    SafeUpTo(u32),
    /// A budget of steps or solver effort ran out; a caller with more to give may try again.
    #[error("effort budget exhausted")]
    Exhausted,
    /// The method cannot decide this program.
    #[error("{0}")]
    Incomplete(String),
    /// A bug in `mc`, such as evidence that fails its check.
    #[error("internal error: {0}")]
    Internal(String),
}

impl Stop {
    pub(crate) fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self::Internal(text.and_then(|text| text.lines().next()).unwrap_or("panic").to_owned())
    }
}

/// A shared request to stop. The first reason given is kept.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<OnceLock<Stop>>);

impl Cancel {
    pub fn request(&self, reason: Stop) {
        self.0.set(reason).ok();
    }

    /// Cheap enough to call in inner loops.
    pub fn check(&self) -> Result<(), Stop> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}
