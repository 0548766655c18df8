//! What the targets in `fuzz/` call. No input may make one of these panic.

use std::path::Path;

use crate::task::{Definition, Property};
use crate::{frontend, report};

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
