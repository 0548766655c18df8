//! What the targets in `fuzz/` call. No input may make one of these panic.

use std::io::Write;
use std::path::Path;

use crate::kernel::frontend;
use crate::report;
use crate::task::{Definition, Property};
use crate::witness::{Automaton, Category, Relevance, score_file};

pub fn property(bytes: &[u8]) {
    match Property::parse(&String::from_utf8_lossy(bytes)) {
        Ok(property) => {
            let again = Property::parse(&property.specification("main")).expect("its own text is a property");
            assert_eq!(again.name(), property.name());
        }
        Err(diagnostic) => _ = report::diagnostic(&diagnostic),
    }
}

pub fn task_file(bytes: &[u8]) {
    match Definition::parse(Path::new("task.yml"), &String::from_utf8_lossy(bytes)) {
        Ok(definition) => assert!(!definition.files.is_empty()),
        Err(diagnostic) => _ = report::diagnostic(&diagnostic),
    }
}

pub fn source(bytes: &[u8]) {
    frontend::fuzzing::pre_pass(bytes);
}

pub fn lowering(bytes: &[u8]) {
    frontend::fuzzing::lowering(bytes);
}

pub fn graphml_witness(bytes: &[u8]) {
    witness(b"<", bytes);
}

pub fn yaml_witness(bytes: &[u8]) {
    witness(b"- ", bytes);
}

/// The readers stream from a file, whose start decides which of them is used.
fn witness(start: &[u8], rest: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
    file.write_all(&[start, rest].concat()).expect("it has room");
    let score = score_file(file.path(), Some(Category::Unreach), &Relevance::default());
    match Automaton::read(file.path()) {
        Ok(automaton) => {
            assert!(score.is_ok(), "what can be validated can be scored");
            automaton.claims();
        }
        Err(diagnostic) => _ = report::diagnostic(&diagnostic),
    }
}
