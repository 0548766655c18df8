//! `mc compare`.

use serde_json::{Value, json};

use crate::Project;

const EXAMPLE: &str = include_str!("../../benchmarks/programs/two_counters.c");
const TEXTBOOK: &str = "--signed-overflow assume-absent --encoding paths --interpolants plain";
const METHODS: [&str; 7] =
    ["predicate", "impact", "impact-1", "impact-2", "impact-3", "trace-abstraction", "trace-abstraction-canonical"];

fn project() -> Project {
    let project = Project::new();
    project.write("example.c", EXAMPLE);
    project.write("down.c", &EXAMPLE.replace("y++", "y--"));
    project
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn each_sound_row_proves_the_example_in_each_encoding() {
    let project = project();
    for options in ["", "--forced-covering", "--encoding paths", "--encoding edges"] {
        let run = project.run(&format!("mc compare example.c --signed-overflow assume-absent --json {options}"));
        let rows: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!((column(&rows, "algo"), run.code), (json!(METHODS), Some(0)));
        for row in rows.as_array().unwrap() {
            assert!(row["verdict"] == "TRUE" || row["reason"] == "unsound covering", "{options}: {row}");
        }
        assert_eq!(rows, project.json("mc-output/compare.json"));
    }
}

#[test]
fn the_textbook_run_has_the_published_counts() {
    let project = project();
    let run = project.run(&format!("mc compare example.c {TEXTBOOK} --steps"));
    run.ends("TRUE", 0);
    for line in ["impact-1 (unsound)", "knows init (x++|y++)* (x==-1|y==-1)", "only impact knows init x++ y++ x==-1"] {
        assert!(run.stdout.contains(line), "{line} is not in {}", run.stdout);
    }
    let rows = project.json("mc-output/compare.json");
    assert_eq!(
        [&rows[1]["states"], &rows[1]["refinements"], &rows[5]["refinements"], &rows[6]["refinements"]],
        [14, 6, 2, 14]
    );
    assert_eq!(rows[1]["separating_traces"].get("trace-abstraction"), Some(&Value::Null));
    assert_eq!(project.read("mc-output/trace-abstraction-canonical.dot").matches("digraph").count(), 15);
    assert!(project.read("mc-output/impact.dot").contains(r#"1 [label="v1 L7\nx >= 0 &amp;&amp; y >= 0"];"#));
}

#[test]
fn an_unsound_covering_is_shown_and_decides_nothing() {
    let project = project();
    let run = project.run(&format!("mc compare down.c {TEXTBOOK}"));
    assert!(run.ends("FALSE(unreach-call)", 10).stdout.contains("Nothing shows that y >= 0 holds at v3"), "{run:#?}");
    let rows = project.json("mc-output/compare.json");
    assert_eq!(column(&rows, "verdict"), json!(["FALSE", "FALSE", "UNKNOWN", "FALSE", "FALSE", "FALSE", "FALSE"]));
    assert_eq!([&rows[2]["reason"], &rows[2]["wrong_covering"]["trace"]], ["unsound covering", "init y--"]);
    assert!(project.path("mc-output/harness.c").exists());
}

#[test]
fn each_row_has_the_limit_to_itself() {
    let project = project();
    project.run("mc compare hard.c --timeout 0.5").ends("UNKNOWN (timeout)", 20);
    let rows = project.json("mc-output/compare.json");
    for row in rows.as_array().unwrap().iter().filter(|row| row["sound"] == true) {
        assert_eq!(row["reason"], "timeout");
    }
}

#[test]
fn what_is_not_modelled_is_unknown_unless_another_run_fails() {
    let project = project();
    let source = |rest| {
        format!(
            "void reach_error(void); int __VERIFIER_nondet_int(void); long signal();
            int main(void) {{ int x = __VERIFIER_nondet_int(); if (x > 0) signal(&x); else {{ {rest} }} }}"
        )
    };
    project.write("unsupported.c", &source(""));
    project.write("both.c", &source("while (x < 0) x++; reach_error();"));
    let run = project.run("mc compare unsupported.c");
    assert!(run.code == Some(20) && run.stdout.contains("UNKNOWN (unsupported: "), "{run:#?}");
    assert_eq!(column(&project.json("mc-output/compare.json"), "verdict"), json!(["UNKNOWN"; 7].to_vec()));
    project.run("mc compare both.c").ends("FALSE(unreach-call)", 10);
}

#[test]
fn a_mistake_is_refused_and_leaves_no_earlier_result() {
    let project = project();
    project.run("mc compare safe.c").ends("TRUE", 0);
    project.write("mc-output/notes.txt", "mine");
    let run = project.run(&format!("mc compare example.c {TEXTBOOK} --refute-first 'init z++'"));
    run.is_refused("no letter `z++` leaves L7; those that do are: x++ y++ x==-1 y==-1");
    assert_eq!(project.list("mc-output"), ["notes.txt"]);
    project.write("invalid.c", "int main(void) { return x; }");
    project.run("mc compare invalid.c").is_refused("invalid.c:1:");
}
