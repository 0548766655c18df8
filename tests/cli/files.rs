//! No run replaces or removes an input, a file that `mc` did not write, or one that has been edited.

use crate::{FAILING, Project, SAFE};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored/0.1");
const FALSE: &str = "FALSE(unreach-call)";

#[test]
fn the_users_files_stay_in_every_command() {
    let project = Project::new();
    project.run("mc verify failing.c --output-dir first").ends(FALSE, 10);
    let names = ["harness.c", "witness.yml", "witness.graphml", "report.html", "coverage.info", "compare.json"];
    names.iter().for_each(|name| project.write(name, "mine"));
    for command in [
        "verify failing.c",
        "verify safe.c",
        "verify absent.c",
        "compare failing.c",
        "structure safe.c",
        "witness validate first/witness.yml --program failing.c",
    ] {
        project.run(&format!("mc {command} --output-dir ."));
        assert_eq!(names.map(|name| project.read(name)), ["mine"; 6], "{command}");
    }
    let run = project.run("mc verify failing.c --output-dir .");
    assert!(run.ends(FALSE, 10).stderr.contains("harness.c: mc did not write it"), "{run:#?}");
    assert_eq!(project.json("result.json")["verdict"], "FALSE");
}

#[test]
fn the_checksum_leaves_json_valid() {
    let project = Project::new();
    let run = project.run("mc compare failing.c --json --sarif log.sarif");
    assert_eq!(run.stdout, project.read("mc-output/compare.json"));
    let rows = project.json("mc-output/compare.json");
    assert!(rows.as_array().unwrap().last().unwrap()["checksum"].is_string());
    assert!(project.json("mc-output/result.json")["checksum"].is_string());
    assert!(project.json("log.sarif")["properties"]["checksum"].is_string());
}

#[test]
fn a_program_called_harness_stays() {
    let project = Project::new();
    for (source, verdict, code) in [(SAFE, "TRUE", 0), (FAILING, FALSE, 10)] {
        project.write("harness.c", source);
        project.run("mc verify harness.c --output-dir .").ends(verdict, code);
        assert_eq!(project.read("harness.c"), source);
    }
}

#[test]
fn an_edited_file_stays() {
    for name in ["harness.c", "witness.yml", "witness.graphml", "report.html", "coverage.info"] {
        let (project, path) = (Project::new(), format!("mc-output/{name}"));
        project.run("mc verify failing.c").ends(FALSE, 10);
        let edited = project.read(&path).replacen("failing", "FAILING", 1);
        project.write(&path, &edited);
        project.run("mc verify safe.c").ends("TRUE", 0);
        project.run("mc verify failing.c").ends(FALSE, 10);
        assert_eq!(project.read(&path), edited, "{name}");
    }
}

#[test]
fn a_result_that_must_stay_stops_the_run() {
    let project = Project::new();
    project.run("mc verify safe.c").ends("TRUE", 0);
    let edited = project.read("mc-output/result.json").replace("safe.c", "mine.c");
    project.write("mc-output/result.json", &edited);
    project.run("mc verify failing.c").is_refused("will not replace mc-output/result.json");
    assert_eq!(project.read("mc-output/result.json"), edited);
}

#[test]
fn our_own_files_stay_while_they_are_inputs() {
    let project = Project::new();
    project.run("mc verify failing.c").ends(FALSE, 10);
    let [harness, witness] = ["mc-output/harness.c", "mc-output/witness.yml"].map(|name| project.read(name));
    project.run("mc verify mc-output/witness.yml").is_refused("not a task definition");
    assert_eq!(project.read("mc-output/witness.yml"), witness);
    project.write("both.c", "#include \"mc-output/harness.c\"\nint main(void) {}\n");
    project.write("broken.c", "#include \"mc-output/harness.c\"\n#error stop\n");
    project.write("task.yml", "input_files: [failing.c, mc-output/h*.c]");
    for files in ["failing.c mc-output/harness.c", "both.c", "broken.c", "task.yml --property all"] {
        project.run(&format!("mc verify {files}"));
        assert_eq!(project.read("mc-output/harness.c"), harness, "{files}");
    }
    project.run("mc verify safe.c").ends("TRUE", 0);
    assert!(!project.path("mc-output/harness.c").exists());
}

#[test]
fn sarif_replaces_only_an_earlier_log() {
    let project = Project::new();
    project.run("mc verify failing.c; ln -s hard.c link; cp mc-output/harness.c harness.c");
    for name in ["failing.c", "safe.c", "link", "harness.c"] {
        let before = project.read(name);
        project.run(&format!("mc verify --sarif {name} safe.c")).is_refused("will not replace");
        assert_eq!(project.read(name), before);
    }
    project.write("empty.h", "");
    project.run("mc verify --sarif empty.h safe.c -include empty.h").ends("TRUE", 0);
    assert_eq!(project.read("empty.h"), "");
}

#[test]
fn sarif_may_go_to_an_empty_file_a_link_or_a_stream() {
    let project = Project::new();
    project.run("touch empty; ln -s target link; echo earlier > log");
    for (name, file) in [("empty", "empty"), ("link", "target")] {
        for (program, results) in [("failing.c", 1), ("safe.c", 0)] {
            project.run(&format!("mc verify {program} --sarif {name}"));
            assert_eq!(project.json(file)["runs"][0]["results"].as_array().unwrap().len(), results);
        }
    }
    assert!(project.path("link").is_symlink());
    project.run("mc verify safe.c --sarif /dev/stdout >> log");
    assert!(project.read("log").starts_with("earlier\n{"));
}

#[test]
fn the_files_of_version_0_1_are_set_aside() {
    let project = Project::new();
    project
        .run(&format!("cp -r '{STORED}/failing' mc-output; chmod -R u+w mc-output; touch -t 202001010000 mc-output/*"));
    project.write("mc-output/harness.c", "/*\n * Makes the program violate unreach-call, and was edited later. */");
    project.write("log.sarif", r#"{ "runs": [{ "tool": { "driver": { "name": "mc", "version": "0.1.0" } } }] }"#);
    project.run("mc verify safe.c --sarif log.sarif").ends("TRUE", 0);
    assert_eq!(project.json("mc-output/result.json")["verdict"], "TRUE");
    assert!(project.read("mc-output/witness.graphml").contains("correctness_witness"));
    for name in ["result.json", "witness.graphml", "witness.yml"] {
        assert_eq!(project.read(&format!("mc-output/{name}.0.1")), project.read(&format!("{STORED}/failing/{name}")));
    }
    assert!(project.path("mc-output/harness.c").exists() && project.path("log.sarif.0.1").exists());
    assert_eq!(project.run("mc verify safe.c --sarif log.sarif").ends("TRUE", 0).stderr, "");
}

#[test]
fn the_manual_replaces_only_its_own_pages() {
    let project = Project::new();
    assert_eq!(project.run("mc manual man && mc manual man").code, Some(0));
    project.write("man/mc.1", ".TH MC 1 \"GNU Midnight Commander\"\n");
    project.run("mc manual man").is_refused("will not replace man/mc.1");
    assert!(project.read("man/mc.1").contains("Midnight"));
}
