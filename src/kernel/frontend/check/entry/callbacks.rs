//! Writes the functions that stand in for the caller's.

use itertools::Itertools;

use super::writer::Writer;
use crate::kernel::frontend::types::Signature;

impl Writer<'_> {
    /// One whose name says that it allocates or frees does so.
    pub fn callback(&mut self, wanted: &str, signature: &Signature) -> (String, String) {
        let types = signature.parameters.clone().unwrap_or_default();
        let parameters: Option<Vec<_>> =
            types.iter().enumerate().map(|(index, ty)| Some(format!("{}a{index}", self.spell(ty)?))).collect();
        let (Some(parameters), Some(result), false) =
            (parameters, self.spell(&signature.result), signature.result.is_record())
        else {
            return ("0".into(), "is null".into());
        };
        let among = |is_pointer| {
            types.iter().positions(move |ty| ty.pointee().is_some() == is_pointer).map(|index| format!("a{index}"))
        };
        let (size, block, lower) = (
            among(false).map(|name| format!("(unsigned long) {name}")).join(" * "),
            among(true).next_back(),
            wanted.to_lowercase(),
        );
        let allocates = signature.result.pointee().is_some() && !size.is_empty() && lower.contains("alloc");
        let (body, does) = match (block, self.any(&signature.result)) {
            (Some(block), _) if allocates && lower.contains("realloc") => {
                (format!("return __builtin_realloc({block}, {size});"), "is realloc")
            }
            _ if allocates => (format!("return __builtin_malloc({size});"), "is malloc"),
            (Some(block), _) if signature.result.is_void() && (lower.contains("free") || lower.contains("dealloc")) => {
                (format!("__builtin_free({block});"), "is free")
            }
            (_, Some(value)) => {
                (format!("return {value};"), "returns any value, and writes only to the numbers that it is given")
            }
            _ if signature.result.is_void() => (String::new(), "writes only to the numbers that it is given"),
            _ => ("return 0;".into(), "returns zero, and writes only to the numbers that it is given"),
        };
        let fills = types.iter().enumerate().filter_map(|(index, ty)| {
            let pointee = ty
                .pointee()
                .filter(|pointee| !pointee.is_const && pointee.is_arithmetic() && !does.starts_with("is "))?;
            let count =
                types.get(index + 1).filter(|next| next.integer().is_some() && self.types.size(pointee) == Some(1));
            let size = count.map_or(format!("sizeof *a{index}"), |_| format!("a{}", index + 1));
            Some(format!("if (a{index}) __VERIFIER_nondet_memory(a{index}, {size}); "))
        });
        let body = fills.collect::<String>() + &body;
        let (name, rest) = (
            self.fresh(&format!("any_{wanted}")),
            if signature.is_variadic && !types.is_empty() { ", ..." } else { "" },
        );
        self.callbacks.push(format!("static {result}{name}({}{rest}) {{ {body} }}\n", parameters.join(", ")));
        (name, does.into())
    }
}
