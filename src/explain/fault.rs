//! What goes wrong at a violation, with the values involved.

use super::violation::Scene;
use crate::kernel::exec::{ObjectId, Pointer, State};
use crate::kernel::passes::Fault;
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Storage, Ty};
use crate::task::Label;

impl Scene<'_> {
    pub fn describe(&self, state: &State) -> Option<(String, Option<ObjectId>)> {
        let pointer = |expr: &Expr| state.peek(expr)?.as_pointer();
        let value = |expr: &Expr| Some(state.peek(expr)?.describe(self.program));
        let number = |expr: &Expr| Some(state.peek(expr)?.bits as u64);
        let target = |pointer: Pointer| pointer.object.map_or("no object".into(), |object| self.name(object, state));
        Some(match self.fault {
            Fault::Call(function) => (format!("{function}() is called"), None),
            Fault::Label(label) => (format!("the label {label} is reached"), None),
            Fault::Assertion => ("the assertion fails".into(), None),
            Fault::Threads => return None,
            Fault::Described(what) => (what.clone(), None),
            Fault::Operation(operation) => (self.describe_operation(operation, state)?, None),
            Fault::Access { pointer: address, size, is_write } => {
                let address = pointer(address)?;
                (self.describe_access(address, state.peek(size)?.bits as u64, *is_write, state), address.object)
            }
            Fault::Overrun { pointer: address, size, start, length } => {
                let (address, size, length) = (pointer(address)?, bytes(number(size)?), bytes(number(length)?));
                let offset = self.offset(Pointer { offset: address.offset.wrapping_sub(number(start)?), ..address });
                (
                    format!(
                        "out of bounds: access of {size} at offset {offset} of an array of {length} within {}",
                        target(address)
                    ),
                    address.object,
                )
            }
            Fault::Index { index, length } => {
                (format!("out of bounds: index {} of an array of {} elements", value(index)?, value(length)?), None)
            }
            Fault::Arithmetic(result) => {
                let result = pointer(result)?;
                let message = result.object.map(|_| {
                    format!("a pointer is moved out of {}, to offset {}", target(result), self.offset(result))
                });
                (message.unwrap_or("arithmetic on a null pointer".into()), result.object)
            }
            Fault::Unrelated(operation) => {
                let ExprKind::Binary(op, left, right) = &operation.kind else { return None };
                let verb = if *op == BinaryOp::Distance { "subtracted" } else { "ordered" };
                (
                    format!(
                        "pointers into different objects are {verb}: {} and {}",
                        target(pointer(left)?),
                        target(pointer(right)?)
                    ),
                    None,
                )
            }
            Fault::Misaligned { pointer: address, alignment } => {
                let address = pointer(address)?;
                let own = self.program.sites[address.object?.site].alignment;
                let place =
                    format!("offset {} of {}, which is aligned to {own}", self.offset(address), target(address));
                (format!("misaligned: an access that needs an alignment of {alignment} at {place}"), address.object)
            }
            Fault::Boolean(byte) => (format!("a _Bool holds {}", value(byte)?), None),
            Fault::Uninitialised { purpose, sources } => {
                let (source, _) =
                    sources.iter().find(|(_, shadow)| state.peek(shadow).is_some_and(|shadow| shadow.bits != 0))?;
                let (origin, object) = match &source.kind {
                    ExprKind::Load(address) => {
                        let address = pointer(address)?;
                        (format!(", read at offset {} of {}", self.offset(address), target(address)), address.object)
                    }
                    ExprKind::Var(variable) if self.program.variables[*variable].declaration.is_some() => {
                        (format!(": {}", self.program.variables[*variable].name), None)
                    }
                    _ => (String::new(), None),
                };
                (format!("an uninitialised value {purpose}{origin}"), object)
            }
            Fault::Free(freed) => (self.describe_free(pointer(freed)?, state), pointer(freed)?.object),
            Fault::Loss => {
                let block = *state.lost_blocks(self.program.edges[self.run.edge()].from).ok()?.first()?;
                (format!("memory leak: the last pointer to {} is lost", self.name(block, state)), Some(block))
            }
            Fault::Leak => {
                let block = state.heap_blocks().next()?;
                (
                    format!("memory leak: {} is still allocated when the program ends", self.name(block, state)),
                    Some(block),
                )
            }
        })
    }

    fn describe_operation(&self, operation: &Expr, state: &State) -> Option<String> {
        let value = |operand: &Expr| Some(state.peek(operand)?.describe(self.program));
        let Ty::Int { bits, .. } = operation.ty else { return None };
        let text = match &operation.kind {
            ExprKind::Cast(operand) => {
                return Some(format!("{} does not fit an integer of {bits} bits", value(operand)?));
            }
            ExprKind::Unary(_, operand) => format!("-({})", value(operand)?),
            ExprKind::Binary(op, left, right) => format!("{} {} {}", value(left)?, op.symbol(), value(right)?),
            _ => return None,
        };
        Some(match self.run.label() {
            Label::DivisionByZero => format!("division by zero: {text}"),
            Label::ValidShift => format!("shift count outside 0 to {}: {text}", bits - 1),
            _ => format!("signed overflow: {text} does not fit in {bits} bits"),
        })
    }

    fn describe_access(&self, pointer: Pointer, size: u64, is_write: bool, state: &State) -> String {
        let access = format!("{} of {}", if is_write { "write" } else { "read" }, bytes(size));
        let offset = self.offset(pointer);
        let Some(object) = pointer.object else {
            return match pointer.offset {
                0 => format!("{access} through a null pointer"),
                1..4096 => format!("{access} at offset {offset} from a null pointer"),
                address => format!("{access} through an invalid or uninitialised pointer, {address:#x}"),
            };
        };
        let problem = match state.size_of(object) {
            Some(whole) if !is_write && whole.checked_sub(size).is_some_and(|last| pointer.offset <= last) => {
                "an index so large that it wraps"
            }
            None if self.program.sites[object.site].storage == Storage::Heap => "use after free",
            None => "use after the end of its lifetime",
            Some(whole) if whole.checked_sub(size).is_some_and(|last| pointer.offset <= last) => "read-only memory",
            Some(_) => "out of bounds",
        };
        format!("{problem}: {access} at offset {offset} of {}", self.name(object, state))
    }

    fn describe_free(&self, pointer: Pointer, state: &State) -> String {
        let Some(object) = pointer.object else {
            return format!("free of an invalid or uninitialised pointer, {:#x}", pointer.offset);
        };
        let name = self.name(object, state);
        match state.size_of(object) {
            _ if self.program.sites[object.site].storage != Storage::Heap => {
                format!("free of {name}, which is not on the heap")
            }
            None => format!("double free of {name}"),
            Some(_) => format!("free at offset {} of {name}, which is not its start", self.offset(pointer)),
        }
    }

    fn offset(&self, pointer: Pointer) -> i128 {
        sign_extend(pointer.offset.into(), self.program.machine.pointer_bits())
    }

    fn name(&self, object: ObjectId, state: &State) -> String {
        let site = &self.program.sites[object.site];
        let name = if site.storage == Storage::Heap { "a heap block" } else { &site.name };
        state.size_of(object).map_or_else(|| name.to_owned(), |size| format!("{name} ({})", bytes(size)))
    }
}

pub(super) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
