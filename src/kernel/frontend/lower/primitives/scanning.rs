//! `scanf` and `fscanf` with a literal format, which is checked against the arguments here and costs a run no loop.

use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::{CallSite, Value};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build::{self, literal};
use crate::kernel::program::{Choice, Mark, Op, Ty};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// `None`, with nothing lowered, leaves the call to the model.
    pub(super) fn scan(&mut self, name: &str, site: &CallSite<'t>) -> Option<()> {
        let (first, at) = (["scanf", "fscanf"].iter().position(|&own| own == name)?, site.at);
        let format = self.tree.text(site.arguments.get(first)?.source?)?;
        let conversions = library::scanned(format, self.program.machine)?;
        let pointers = site.arguments.iter().map(|argument| match &argument.value {
            Value::Scalar(pointer) if pointer.ty == Ty::Pointer => Some(pointer.clone()),
            _ => None,
        });
        let pointers: Vec<_> = pointers.collect::<Option<_>>()?;
        if pointers.len() <= first + conversions.iter().filter(|conversion| conversion.stores).count() {
            return None;
        }
        let pointers: Vec<_> = pointers.into_iter().map(|pointer| self.save(pointer, at)).collect();
        self.emit(Op::Mark(Mark::LibraryCall { function: name.into(), arguments: pointers.clone() }), at);
        let stream = if first == 1 {
            pointers[0].clone()
        } else {
            self.helper_value("__mc_stdin", [], &Type::void().pointer(), at)
        };
        self.helper("__mc_begin_scan", [stream.clone()], at);

        let (stored, [end]) = (self.temporary(build::unsigned(32)), self.locations());
        let count = |count: usize| Op::Assign { target: stored, value: literal(build::unsigned(32), count as i128) };
        self.emit(count(0), at);
        let mut index = first;
        for conversion in conversions {
            let fails = self.temporary(Ty::BOOL);
            self.emit(Op::Havoc { target: fails, choice: Choice::Library(name.into()) }, at);
            self.when(self.variable(fails), at, Some(end), |_| {});
            if !conversion.stores {
                continue;
            }
            index += 1;
            let (destination, width) = (pointers[index].clone(), u64::from(conversion.width));
            match conversion.kind {
                b's' => self.helper("__mc_scan_word", [destination, self.target.size(width)], at),
                kind => {
                    let size = if kind == b'c' { width.max(1) } else { conversion.ty.bytes(self.program.machine) };
                    self.emit(Op::Fill { destination, byte: None, size: self.target.size(size) }, at);
                }
            }
            let fits =
                match (site.arguments[index].source.and_then(|source| source.ty.pointee()?.scalar()), conversion.ty) {
                    (Some(Ty::Int { bits, .. }), Ty::Int { bits: wanted, .. }) => bits == wanted,
                    (given, wanted) => given.is_none_or(|given| given == wanted),
                };
            let what = format!("`{}` in the format of {name}, whose argument points to another type", conversion.text);
            self.require(Label::ValidCall, what, build::from_bits(Ty::BOOL, (!fits).into()), at);
            self.emit(count(index - first), at);
        }
        self.graph.enter(end);
        let result = self.helper_value("__mc_end_scan", [stream, self.variable(stored)], &Type::int(), at);
        self.deliver(site, result);
        self.end_library_call(site);
        Some(())
    }
}
