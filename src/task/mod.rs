//! What is asked: properties, task files, the data model, limits and cancellation.

mod definition;
mod diagnostic;
mod label;
mod limits;
mod machine;
mod property;
mod specification;
mod stop;

pub(crate) use definition::Definition;
pub(crate) use diagnostic::read_text;
pub use diagnostic::{Diagnostic, Excerpt};
pub use label::Label;
pub use limits::Limits;
pub(crate) use limits::affordable_stack;
pub(crate) use machine::Processor;
pub use machine::{DataModel, Machine};
pub use property::Property;
pub(crate) use property::{Requirement, Rules};
pub use stop::{Cancel, Stop};
