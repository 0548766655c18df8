//! The files that go with a verdict on threads or on termination.

use crate::Project;

fn with_case(case: &str) -> Project {
    let project = Project::new();
    project.write("own.c", &std::fs::read_to_string(format!("tests/cases/{case}.c")).unwrap());
    project
}

fn confirms_both_witnesses(project: &Project, options: &str) {
    for format in ["graphml", "yml"] {
        let run = project.run(&format!("mc witness validate mc-output/witness.{format} --program own.c {options}"));
        assert!(run.stdout.contains("Witness confirmed"), "{run:#?}");
    }
}

#[test]
fn a_lost_update_has_a_schedule_that_the_harness_forces() {
    let project = with_case("threads/lost_update");
    project.run("mc verify own.c --property assertions --threads 1").ends("FALSE(assertion)", 10);
    let schedule = project.json("mc-output/result.json")["violation"]["schedule"].clone();
    let threads: Vec<_> = schedule.as_array().unwrap().iter().map(|turn| turn["thread"].as_u64().unwrap()).collect();
    assert!(threads[0] == 0 && threads.contains(&1) && threads.contains(&2), "{threads:?}");
    assert!(project.read("mc-output/witness.graphml").contains("createThread"));
    assert!(project.run_harness("mc-output/harness.c").contains("Assertion"));
    confirms_both_witnesses(&project, "");
}

#[test]
fn a_proof_about_threads_is_checked_again() {
    for algo in ["auto", "impact"] {
        let project = with_case("threads/lost_update");
        project.run(&format!("mc verify own.c -DLOCKED --algo {algo}")).ends("TRUE", 0);
        project.run("mc recheck mc-output/certificate.json").ends("TRUE", 0);
    }
}

#[test]
fn an_endless_run_has_witnesses_with_its_cycle() {
    let project = with_case("termination/endless");
    project.run("mc verify own.c --property termination --entry stuck").ends("FALSE(termination)", 10);
    assert!(project.read("mc-output/witness.graphml").contains("cyclehead"));
    confirms_both_witnesses(&project, "--entry stuck");
}

#[test]
fn a_rank_is_reported_and_checked_again() {
    let project = with_case("termination/ranks");
    project.run("mc verify own.c --property termination --entry lexicographic").ends("TRUE", 0);
    assert_eq!(project.json("mc-output/result.json")["proof"]["ranking_functions"][0]["rank"], "(outer, inner)");
    project.run("mc recheck mc-output/certificate.json").ends("TRUE", 0);
}
