//! Verification coverage.

use serde_json::json;

use super::Project;

/// Hailer's example: `b` is visited, but no proof needs it.
const COUNTERS: &str = "int main(void) {
  int i = 0;
  int a = 0;
  int b = 0;
  while (1) {
    if (i == 20) {
      goto END;
    } else {
      i++;
      a++;
    }
    if (i != a) {
      goto ERROR;
    }
  }
END:
  if (a != 20) {
    goto ERROR;
  }
  return 0;
ERROR:
  return -1;
}
";

fn verified(algo: &str) -> Project {
    let project = Project::new();
    project.write("counters.c", COUNTERS);
    project.run(&format!("mc verify counters.c --property unreach-label --algo {algo}")).ends("TRUE", 0);
    project
}

#[test]
fn the_proof_needs_two_of_three_variables() {
    for algo in ["predicate", "impact", "trace-abstraction"] {
        let result = verified(algo).json("mc-output/result.json");
        assert_eq!(result["coverage"]["visited_variables"], json!({"covered": 3, "total": 3}), "{algo}");
        assert_eq!(result["coverage"]["predicate_abstraction_variables"], json!({"covered": 2, "total": 3}), "{algo}");
        let measures = result["coverage"].as_object().unwrap();
        assert_eq!(measures.len(), 6, "{algo}");
        for (key, ratio) in measures {
            let course = result["coverage_over_time"][key].as_array().unwrap();
            assert_eq!(course.last().unwrap()[1], ratio["covered"], "{algo}: {key}");
        }
    }
}

#[test]
fn a_measure_without_meaning_is_absent() {
    let coverage = &verified("value").json("mc-output/result.json")["coverage"];
    assert!(
        coverage.get("predicate_abstraction_variables").is_none() && coverage.get("visited_lines").is_some(),
        "{coverage}"
    );
}

#[test]
fn the_tracefile_agrees_with_the_result() {
    let project = verified("impact");
    let (lines, tracefile) =
        (&project.json("mc-output/result.json")["coverage"]["visited_lines"], project.read("mc-output/coverage.info"));
    assert!(
        tracefile.contains(&format!("LF:{}\nLH:{}\nend_of_record\n", lines["total"], lines["covered"])),
        "{tracefile}"
    );
    let run =
        project.run("! command -v genhtml || (cd mc-output && genhtml --quiet coverage.info --output-directory html)");
    assert_eq!(run.code, Some(0), "{run:#?}");
}

#[test]
fn a_timeout_gives_advice_and_no_progress_in_a_pipe() {
    let project = Project::new();
    let run = project.run("mc verify hard.c --algo impact --timeout 2");
    run.ends("UNKNOWN (timeout)", 20);
    assert!(
        run.stdout.contains("--unwind N gives an answer")
            && run.stdout.contains("lines visited")
            && run.stderr.is_empty(),
        "{run:#?}"
    );
    assert_eq!(project.list("mc-output"), ["coverage.info", "report.html", "result.json"]);
}
