//! The order of the modules, which docs/architecture.md explains.

use std::fs;

#[rustfmt::skip]
const ORDER: [&str; 31] = [
    "tuning", "task",
    "kernel::program", "kernel::frontend", "kernel::facts", "kernel::passes", "kernel::exec", "kernel::logic",
    "kernel::encode", "kernel::system", "kernel::shape", "kernel::check",
    "coverage", "explain",
    "search::path", "search::invariants", "search::interpolate", "search::numbers", "search::cpa", "search::engines",
    "search::portfolio", "search::termination",
    "verify", "studies::compare", "studies::structure", "studies::project", "studies::contracts",
    "witness", "report", "cli", "fuzzing",
];

/// The position in [`ORDER`] of the module that a path starts with.
fn rank(path: &str) -> Option<usize> {
    let is_prefix = |module: &&str| {
        path.strip_prefix(*module).is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric()))
    };
    ORDER.iter().position(is_prefix)
}

/// Each source file's path, module and code. Tests and comments may name anything.
fn sources() -> Vec<(String, &'static str, String)> {
    let roots = ["lib.rs", "main.rs", "kernel/mod.rs", "search/mod.rs", "studies/mod.rs"];
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new("src") {
        let path = entry.unwrap().path().display().to_string();
        if !path.ends_with(".rs") || path.contains("/test") || roots.contains(&&path[4..]) {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        let rank = rank(&path[4..].replace('/', "::")).unwrap_or_else(|| panic!("{path} is in no listed module"));
        found.push((path, ORDER[rank], code.join("\n")));
    }
    found
}

/// A path that names no listed module counts as a fault, so an import cannot hide in braces or behind `super`.
#[test]
fn a_module_uses_only_those_before_it() {
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        let later =
            code.split("crate::").skip(1).filter(|used| rank(used).is_none_or(|used| Some(used) > rank(module)));
        faults.extend(later.map(|used| format!("{path} uses {}", used.lines().next().unwrap())));
        let depth = path.trim_end_matches("/mod.rs").matches('/').count() - module.matches("::").count();
        if code.contains(&"super::".repeat(depth)) {
            faults.push(format!("{path} leaves its module through `super`"));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn only_its_owner_prints_writes_or_names_the_solver() {
    let owners: [(&str, &[&str]); 6] = [
        ("println!", &["cli"]),
        ("print!(", &["cli"]),
        ("fs::write", &["cli"]),
        ("File::create", &["cli"]),
        ("cadical::", &["kernel::logic"]),
        ("z3::", &["kernel::logic", "search::invariants"]),
    ];
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        let foreign = owners.iter().filter(|(text, owners)| !owners.contains(&module) && code.contains(text));
        faults.extend(foreign.map(|(text, _)| format!("{path} has {text}")));
    }
    // The preprocessor needs `mc.h` as a file, in a temporary folder.
    assert_eq!(faults, ["src/kernel/frontend/syntax/headers.rs has fs::write"]);
}
