//! Scoring witnesses, and fitting the measure.

use serde_json::{Value, json};

use super::Project;

const KEYS: [&str; 8] =
    ["entry", "specification", "control", "assumption", "enterFunction", "returnFrom", "enterLoopHead", "threadId"];

/// A witness with one edge for each piece of data.
fn graphml(specification: &str, data: &[(&str, &str)]) -> String {
    let keys = KEYS.map(|key| format!("<key id='{key}'/>")).concat();
    let edges = data
        .iter()
        .map(|(key, value)| format!("<edge source='a' target='b'><data key='{key}'>{value}</data></edge>\n"));
    format!(
        "<graphml>{keys}\n<graph><data key='specification'>{specification}</data>\n\
         <node id='a'><data key='entry'>true</data></node><node id='b'/>\n{}</graph></graphml>",
        edges.collect::<String>()
    )
}

fn printed(project: &Project, command: &str) -> Value {
    serde_json::from_str(&project.run(command).stdout).unwrap()
}

#[test]
fn a_type_counts_from_its_second_element_and_a_set_by_its_best() {
    let project = Project::new();
    let calls =
        [("enterFunction", "f"), ("returnFrom", "f"), ("control", "condition-true"), ("enterLoopHead", "false")];
    project.write("set/a.graphml", &graphml("G ! call(f())", &calls));
    project.write("set/b.graphml", &graphml("G ! overflow", &[("assumption", "a&lt;b"); 2]));
    project.write("set/c.graphml", &graphml("G ! call(f())", &[("threadId", "0"), ("threadId", "1")]));
    project.write("set/d.graphml", "<graphml>");
    let run = project.run("mc witness score set --json");
    assert!(run.code == Some(2) && run.stderr.contains("d.graphml:1:"), "{run:#?}");
    let set: Value = serde_json::from_str(&run.stdout).unwrap();
    let first = &set["witnesses"][0];
    assert_eq!(first["counts"], json!({"FC": 2, "C": 1, "A": 0, "TS": 0, "LH": 0}));
    assert_eq!((&first["thoroughness"], &first["missing"]), (&json!(25.0), &json!(["C", "A", "LH"])));
    assert_eq!(set["witnesses"][2]["property"], "concurrency");
    assert_eq!((&set["thoroughness"], &set["mean"]), (&json!(100.0), &json!(175.0 / 3.0)));
    assert_eq!(printed(&project, "mc witness score set/b.graphml --property termination --json")["thoroughness"], 50.0);
}

#[test]
fn a_run_reports_the_score_of_its_own_witness() {
    let project = Project::new();
    project.run("mc verify failing.c");
    let scored = &printed(&project, "mc witness score mc-output/witness.graphml --json")["witnesses"][0];
    let own = &project.json("mc-output/result.json")["witness"];
    assert_eq!((&own["counts"], &own["thoroughness"]), (&scored["counts"], &scored["thoroughness"]));
}

#[test]
fn a_bad_witness_is_refused_with_its_place() {
    let project = Project::new();
    let good = graphml("G ! overflow", &[("assumption", "x")]);
    let aliases: String =
        (1..30).map(|n| format!("  k{n}: &k{n} [{0}, {0}, {0}]\n", format_args!("*k{}", n - 1))).collect();
    for (text, message) in [
        (good.replace("</edge>", "</node>"), "w:4:"),
        (good.replace("<key id='assumption'/>", ""), "w:4:29: error: the key `assumption` is not declared"),
        (good.replace(">true<", ">false<"), "w:2:1: error: the witness has no entry node"),
        (good.replace("target='b'", "target='z'"), "w:4:1: error: the edge refers to node `z`"),
        (format!("<!DOCTYPE g [<!ENTITY e SYSTEM 'safe.c'>]>{}", good.replace(">x<", ">&e;<")), "`&e;`"),
        ("- entry_type: violation_sequence\n  content: [{segment: []}]".into(), "exactly one waypoint"),
        ("- entry_type: [".into(), "w:1:"),
        (format!("- entry_type: invariant_set\n  content: []\n  k0: &k0 [x]\n{aliases}"), "not a YAML witness"),
        (String::new(), "is empty"),
    ] {
        project.write("w", &text);
        project.run("mc witness score w").is_refused(message);
        project.run("mc witness validate w --program safe.c").is_refused(message);
    }
}

#[test]
fn the_fit_finds_what_matters_however_the_table_is_saved() {
    let project = Project::new();
    let rows = (0..32).map(|bits: u32| {
        let [calls, threads, values, branches, loops] = [0, 1, 2, 3, 4].map(|bit| bits >> bit & 1);
        format!("memory,{calls},{threads},{values},{branches},{loops},{}.5\n", 60 * values + 30 * loops + bits % 3)
    });
    let table = "property,FC,TS,A,C,LH,validation_rate\n".to_owned() + &rows.collect::<String>();
    project.write("plain.csv", &table);
    project.write(
        "saved.csv",
        &format!("\u{feff}{};;;;;;\r\n", table.replace(',', ";").replace('.', ",").replace('\n', "\r\n\r\n")),
    );
    let fit = printed(&project, "mc witness relevance plain.csv --json");
    assert_eq!(fit["memory"]["relevant"], json!(["A", "LH"]));
    assert!((fit["memory"]["coefficients"]["LH"].as_f64().unwrap() - 0.5).abs() < 0.02, "{fit}");
    assert_eq!(printed(&project, "mc witness relevance saved.csv --json"), fit);
    project.write("bad.csv", &table.replace("60.5", "most").replace("61.5", "most"));
    project.run("mc witness relevance bad.csv").is_refused("must be a number from 0 to 100, not `most`");
}
