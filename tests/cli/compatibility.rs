//! What version 0.1 wrote for `failing.c` and `safe.c`. The stored files never change.

use serde_json::Value;

use crate::Project;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored/0.1");
const CASES: [(&str, &str, i32); 2] = [("failing", "FALSE(unreach-call)", 10), ("safe", "TRUE", 0)];

/// The fields of `old` that `new` lacks, or holds with another type.
fn lost_fields(path: &str, old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().flat_map(|(key, field)| lost_fields(&format!("{path}.{key}"), field, &new[key])).collect()
        }
        (Value::Array(items), Value::Array(_)) => {
            items.iter().take(1).flat_map(|item| lost_fields(path, item, &new[0])).collect()
        }
        _ if std::mem::discriminant(old) == std::mem::discriminant(new) => Vec::new(),
        _ => vec![path.to_owned()],
    }
}

#[test]
fn a_result_still_has_every_field() {
    let project = Project::new();
    for (name, verdict, code) in CASES {
        project.run(&format!("mc verify {name}.c --algo impact")).ends(verdict, code);
        let (old, new) = (project.json(&format!("{STORED}/{name}/result.json")), project.json("mc-output/result.json"));
        assert_eq!(lost_fields("", &old, &new), [""; 0]);
        for key in ["format_version", "verdict", "property", "algo"] {
            assert_eq!(old[key], new[key]);
        }
    }
}

#[test]
fn stored_witnesses_are_still_confirmed() {
    let project = Project::new();
    for (name, verdict, code) in CASES {
        for file in ["witness.graphml", "witness.yml"] {
            let run = project.run(&format!("mc witness validate '{STORED}/{name}/{file}' --program {name}.c"));
            assert!(run.ends(verdict, code).stdout.contains("confirmed"), "{run:#?}");
        }
    }
}
