//! The manual's examples.
//!
//! A code block whose first line is `// NAME` or `# NAME` is a file. In a `console` block, each line after `$ ` is a command. The
//! verdicts that it shows must be printed, and so must the places of its errors and warnings.

use std::fs;

use crate::Project;

fn run_page(page: &str) {
    let project = Project::new();
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks"), project.path("benchmarks")).unwrap();
    let mut commands = 0;
    for block in fs::read_to_string(page).unwrap().split("\n```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if let Some(name) = ["// ", "# "].iter().find_map(|mark| body.lines().next()?.strip_prefix(mark)) {
            project.write(name, &format!("{body}\n"));
        }
        for example in format!("\n{body}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let run = project.run(&command.replace("cargo run --", "mc"));
            let printed = format!("{}{}", run.stdout, run.stderr);
            let claims: Vec<_> = shown.lines().filter_map(claim).collect();
            assert!(!claims.is_empty() || run.code == Some(0), "{page}: `{command}` failed:\n{printed}");
            for claim in claims {
                assert!(printed.contains(claim), "{page}: `{command}` does not print `{claim}`:\n{printed}");
            }
            commands += 1;
        }
    }
    assert!(commands > 0, "{page} shows no command");
}

fn claim(line: &str) -> Option<&str> {
    let remark = [": error:", ": warning:", ": runtime error:"]
        .iter()
        .find_map(|kind| Some(&line[..line.find(kind)? + kind.len()]));
    remark.or(line.starts_with("Verification result").then_some(line))
}

#[test]
fn readme() {
    run_page("README.md");
}

#[test]
fn projects() {
    run_page("docs/projects.md");
}

#[test]
fn tutorial() {
    run_page("docs/tutorial.md");
}

#[test]
fn checks() {
    run_page("docs/checks.md");
}

#[test]
fn threads() {
    run_page("docs/threads.md");
}

#[test]
fn termination() {
    run_page("docs/termination.md");
}

#[test]
fn contracts() {
    run_page("docs/contracts.md");
}

#[test]
fn cbmc() {
    run_page("docs/cbmc.md");
}

#[test]
fn witnesses() {
    run_page("docs/witnesses.md");
}

#[test]
fn unknown() {
    run_page("docs/unknown.md");
}

#[test]
fn data_structures() {
    run_page("docs/data-structures.md");
}

#[test]
fn comparison() {
    run_page("docs/impact-vs-trace-abstraction.md");
}

#[test]
fn ci() {
    run_page("docs/ci.md");
}

#[test]
fn reference() {
    run_page("docs/reference.md");
}

#[test]
fn the_reference_names_every_option() {
    let reference = fs::read_to_string("docs/reference.md").unwrap();
    let help = Project::new().run("mc verify -h; mc recheck -h; mc cfa -h").stdout;
    let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    let options = words.filter(|word| word.starts_with("--") && *word != "--help");
    assert_eq!(options.filter(|option| !reference.contains(option)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn shapes() {
    run_page("docs/shapes.md");
}
