//! What the targets in `fuzz/` call. No input may make one of these panic.

use std::path::Path;

use crate::report;
use crate::task::{Definition, Property};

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
