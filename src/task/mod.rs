//! What is asked: properties, task files, the data model, limits and cancellation.

mod diagnostic;
mod label;
mod machine;
mod stop;

pub use diagnostic::{Diagnostic, Excerpt};
pub use label::Label;
pub use machine::{DataModel, Machine};
pub use stop::{Cancel, Stop};
