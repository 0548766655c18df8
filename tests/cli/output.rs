//! What is printed and written when nothing goes wrong.

use serde_json::{Value, json};

use crate::Project;

#[test]
fn json_replaces_the_text_and_equals_the_file() {
    let project = Project::new();
    let run = project.run("mc verify failing.c --json");
    let printed: Value = serde_json::from_str(&run.stdout).unwrap();
    let written = project.json("mc-output/result.json");
    assert_eq!(
        (run.code, &printed["verdict"], &printed["violation"]),
        (Some(10), &json!("FALSE"), &written["violation"])
    );
    let violation = &printed["violation"];
    assert_eq!(
        json!([violation["label"], violation["file"], violation["line"]]),
        json!(["unreach-call", "failing.c", 6])
    );
    assert_eq!(json!([violation["inputs"][0]["variable"], violation["inputs"][0]["value"]]), json!(["x", "7"]));
}

#[test]
fn a_run_replaces_its_own_files_and_no_others() {
    let project = Project::new();
    project.write("out/notes.txt", "mine");
    project.run("mc verify failing.c --output-dir out").ends("FALSE(unreach-call)", 10);
    let all =
        ["coverage.info", "harness.c", "notes.txt", "report.html", "result.json", "witness.graphml", "witness.yml"];
    assert_eq!(project.list("out"), all);
    project.run("mc verify hard.c --output-dir out --timeout 0.3").ends("UNKNOWN (timeout)", 20);
    assert_eq!(project.list("out"), ["coverage.info", "notes.txt", "report.html", "result.json"]);
    project.run("mc verify absent.c --output-dir out").is_refused("absent.c");
    assert_eq!(project.list("out"), ["notes.txt"]);
    project.run("mc verify safe.c --no-output").ends("TRUE", 0);
    assert!(!project.path("mc-output").exists());
}

#[test]
fn sarif_holds_the_place_and_the_trace() {
    let project = Project::new();
    project.write("a b#.c", crate::FAILING);
    project.run("mc verify 'a b#.c' --sarif log.sarif").ends("FALSE(unreach-call)", 10);
    let result = &project.json("log.sarif")["runs"][0]["results"][0];
    let place = json!({ "artifactLocation": { "uri": "a%20b%23.c" }, "region": { "startLine": 6, "startColumn": 5 } });
    assert_eq!((&result["ruleId"], &result["locations"][0]["physicalLocation"]), (&json!("unreach-call"), &place));
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let mut lines: Vec<_> =
        steps.iter().map(|step| &step["location"]["physicalLocation"]["region"]["startLine"]).collect();
    lines.dedup();
    assert!(lines.ends_with(&[&json!(4), &json!(5), &json!(6)]), "{lines:?}");
    project.run("mc verify safe.c --sarif log.sarif").ends("TRUE", 0);
    assert_eq!(project.json("log.sarif")["runs"][0]["results"], json!([]));
}

#[test]
fn sarif_gets_its_folder_and_is_never_stale() {
    let project = Project::new();
    project.run("mc verify safe.c --no-output --sarif logs/safe.sarif").ends("TRUE", 0);
    assert_eq!(project.list("logs"), ["safe.sarif"]);
    project.run("mc verify absent.c --sarif logs/safe.sarif").is_refused("absent.c");
    assert_eq!(project.list("logs"), [""; 0]);
}

#[test]
fn colours_are_for_terminals_that_want_them() {
    let project = Project::new();
    let is_coloured =
        |variables: &str| project.run(&format!("{variables} mc verify failing.c")).stdout.contains('\x1b');
    assert_eq!(["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"].map(is_coloured), [false, true, false]);
}

#[test]
fn logs_go_to_standard_error_when_asked_for() {
    let project = Project::new();
    let logs = |script| !project.run(script).ends("TRUE", 0).stderr.is_empty();
    assert_eq!(
        ["mc verify safe.c", "mc verify safe.c -v", "RUST_LOG=info mc verify safe.c"].map(logs),
        [false, true, true]
    );
}

#[test]
fn one_thread_gives_the_same_witnesses_each_time() {
    let project = Project::new();
    let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks/programs");
    for program in ["transfer.c", "retry_lock.c"] {
        let witnesses = || {
            project.run(&format!("mc verify --threads 1 '{programs}/{program}'"));
            let text = project.read("mc-output/witness.graphml") + &project.read("mc-output/witness.yml");
            let is_stable = |line: &&str| {
                !["creationtime", "creation_time", "uuid", "mc checksum"].iter().any(|key| line.contains(key))
            };
            text.lines().filter(is_stable).collect::<Vec<_>>().join("\n")
        };
        assert_eq!(witnesses(), witnesses());
    }
}

#[test]
fn the_automata_print_with_what_is_unsupported() {
    let project = Project::new();
    project.write("jump.c", "int fork(void); int main(void) {\n  fork();\n}\n");
    let run = project.run("mc cfa jump.c --format dot");
    assert!(run.code == Some(0) && run.stdout.starts_with("digraph"), "{run:#?}");
    assert!(run.stderr.starts_with("unsupported: ") && run.stderr.ends_with(" at jump.c:2\n"), "{run:#?}");
}

#[test]
fn version_completions_and_manual_describe_the_command() {
    let project = Project::new();
    assert!(project.run("mc --version").stdout.starts_with(concat!("mc ", env!("CARGO_PKG_VERSION"), " (Z3 ")));
    assert!(project.run("mc completions bash").stdout.contains("--keep-going"));
    assert!(project.run("mc manual man && cat man/mc-verify.1").stdout.contains(r"keep\-going"));
}
