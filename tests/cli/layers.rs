//! The order of the modules, which docs/architecture.md explains.

use std::fs;

#[rustfmt::skip]
const ORDER: [&str; 21] = [
    "task", "cfa", "frontend", "analysis", "instrument", "coverage", "exec", "term", "smt", "formula", "evidence",
    "refine", "cpa", "engine", "verify", "compare", "structure", "witness", "report", "cli", "fuzzing",
];

/// Each source file's path, module and code. Tests and comments may name anything.
fn sources() -> Vec<(String, String, String)> {
    let paths = walkdir::WalkDir::new("src").into_iter().map(|entry| entry.unwrap().path().display().to_string());
    let is_module = |path: &String| !["src/lib.rs", "src/main.rs"].contains(&path.as_str()) && !path.contains("/test");
    let read = |path: String| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (path.clone(), path.split(['/', '.']).nth(1).unwrap().to_owned(), code.join("\n"))
    };
    paths.filter(|path| path.ends_with(".rs")).filter(is_module).map(read).collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let rank = |module: &str| ORDER.iter().position(|&listed| listed == module).unwrap_or(usize::MAX);
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        assert!(ORDER.contains(&module.as_str()), "{path} is in no listed module");
        for rest in code.split("crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            let names = rest.strip_prefix('{').and_then(|list| list.split('}').next()).unwrap_or(used);
            let later = names.split(',').map(str::trim).filter(|used| rank(used) > rank(&module));
            faults.extend(later.map(|used| format!("{path} uses {used}")));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn only_its_owner_prints_writes_or_names_the_solver() {
    let owners =
        [("println!", "cli"), ("print!(", "cli"), ("fs::write", "cli"), ("File::create", "cli"), ("z3::", "smt")];
    let mut faults = Vec::new();
    for (path, module, code) in sources() {
        let foreign = owners.iter().filter(|&&(text, owner)| module != owner && code.contains(text));
        faults.extend(foreign.map(|(text, _)| format!("{path} has {text}")));
    }
    // The preprocessor needs `mc.h` as a file, in a temporary folder.
    assert_eq!(faults, ["src/frontend/syntax/headers.rs has fs::write"]);
}
