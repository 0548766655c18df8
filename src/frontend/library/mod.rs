//! Models of the C library, written in C. A model is read only when a program can reach it.
//!
//! In the C files a definition starts at the left margin, and its other lines are indented or close a brace. In
//! `math.c` each stands for three: `real` is `float`, `double` or `long double`, and `$` that type's suffix.

mod formats;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use formats::{Conversion, Precision, Printer, conversions, printer};

use crate::cfa::FloatKind;

/// The models that the lowering calls of its own accord.
pub(super) const ARGUMENTS: &str = "__mc_arguments";
pub(super) const OUT_OF_MEMORY: &str = "__mc_out_of_memory";
pub(super) const ERRNO: &str = "__mc_errno";
pub(super) const READ_STRING: &str = "strnlen";

const FILES: [&str; 7] = [
    include_str!("primitives.c"),
    include_str!("builtins.c"),
    include_str!("string.c"),
    include_str!("stdlib.c"),
    include_str!("stdio.c"),
    include_str!("ctype.c"),
    include_str!("math.c"),
];
const PRELUDE: &str = "typedef unsigned long size_t; typedef struct { int quot, rem; } div_t; typedef struct { long quot, rem; } ldiv_t;\n";
const FLOATS: [(&str, &str, FloatKind); 3] =
    [("", "double", FloatKind::Double), ("f", "float", FloatKind::Single), ("l", "long double", FloatKind::Extended)];

static DEFINITIONS: LazyLock<FxHashMap<&str, &str>> =
    LazyLock::new(|| FILES.into_iter().flat_map(definitions).collect());
static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    include_str!("known.txt").lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
});

fn definitions(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let starts_item = |&start: &usize| !file[start..].starts_with([' ', '}', '\n']);
    let mut starts = file.match_indices('\n').map(|(newline, _)| newline + 1).filter(starts_item).peekable();
    let items = std::iter::from_fn(move || Some(&file[starts.next()?..*starts.peek()?]));
    items.filter(|item| !item.starts_with('/')).filter_map(|item| {
        let head = item[..item.find(['(', '[', '=', ';'])?].trim_end();
        Some((head.rsplit([' ', '*']).next()?, item))
    })
}

/// The name under which the library knows a function. Most built-in ones are the ordinary ones.
pub(super) fn canonical(name: &str) -> &str {
    name.strip_prefix("__builtin_").filter(|_| !DEFINITIONS.contains_key(name)).unwrap_or(name)
}

/// A translation unit that defines or declares the name.
pub(super) fn source(name: &str) -> Option<String> {
    let plain = DEFINITIONS.get(name).map(|definition| format!("{PRELUDE}{definition}"));
    plain.or_else(|| {
        FLOATS.into_iter().find_map(|(suffix, ty, _)| {
            let template = DEFINITIONS.get(format!("{}$", name.strip_suffix(suffix)?).as_str())?;
            Some(format!("typedef {ty} real;\n{}", template.replace('$', suffix)))
        })
    })
}

pub(super) fn float_of_suffix(suffix: &str) -> Option<FloatKind> {
    FLOATS.into_iter().find(|float| float.0 == suffix).map(|float| float.2)
}

pub(super) fn suffix_of_float(kind: FloatKind) -> &'static str {
    FLOATS.into_iter().find(|float| float.2 == kind).map_or("", |float| float.0)
}

/// Whether the function returns any value of its declared type.
pub(super) fn is_nondet(name: &str) -> bool {
    name.strip_prefix("__VERIFIER_nondet_").is_some_and(|ty| ty != "memory")
}

/// Whether the name is one that verifiers know and no C library defines.
pub(super) fn is_for_verification(name: &str) -> bool {
    name.starts_with("__VERIFIER_") || matches!(name, "reach_error" | "assert")
}

pub(super) fn supplies(name: &str) -> bool {
    source(name).is_some() || has_known_effects(name)
}

/// Whether a call of the function, if it has no body, changes no object that exists.
pub(super) fn writes_nothing(name: &str) -> bool {
    is_nondet(name) || matches!(name, "malloc" | "calloc" | "alloca")
}

/// Whether the name is a library's, so that no function of that name may be taken as harmless.
pub(super) fn has_known_effects(name: &str) -> bool {
    let name =
        ["__isoc99_", "__isoc23_", "_IO_", "__"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let stems = [
        name,
        name.trim_end_matches("_chk"),
        name.trim_end_matches("64"),
        name.trim_end_matches("_unlocked"),
        name.trim_end_matches("_r"),
    ];
    let families = name.char_indices().map(|(at, first)| format!("{}*", &name[..at + first.len_utf8()]));
    let floats = FLOATS.iter().filter_map(|(suffix, ..)| Some(format!("{}$", name.strip_suffix(suffix)?)));
    stems.iter().any(|stem| KNOWN.contains(stem)) || families.chain(floats).any(|pattern| KNOWN.contains(&*pattern))
}

/// Every name that has a model.
#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = String> {
    DEFINITIONS.keys().flat_map(|name| FLOATS.map(|(suffix, ..)| name.replace('$', suffix)))
}
