//! Limits, signals, and output that cannot be written.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::{Project, Run};

/// Starts the command, which must log, and waits until it has loaded its program.
fn start(project: &Project, script: &str) -> Child {
    let mut child = project.command(script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

#[test]
fn each_limit_gives_its_reason_and_a_result() {
    let project = Project::new();
    for (limit, reason) in
        [("--timeout 0.2", "timeout"), ("--cpu-limit 0.2", "CPU time limit"), ("--memory-limit 1M", "memory limit")]
    {
        project.run(&format!("mc verify hard.c {limit}")).ends(&format!("UNKNOWN ({reason})"), 20);
        assert_eq!(project.json("mc-output/result.json")["reason"], reason);
    }
}

#[test]
fn the_cpu_limit_counts_the_preprocessor() {
    let project = Project::new();
    project.write("slow.c", "#include <stddef.h>\nint main(void) {}");
    // One that is busy itself, and one whose short-lived children are.
    for script in ["while :; do :; done", "while :; do head -c 9000000 /dev/zero | cksum >/dev/null; done"] {
        project.write("cpp.sh", script);
        project.run("mc verify slow.c --cpp 'sh cpp.sh' --cpu-limit 0.1").ends("UNKNOWN (CPU time limit)", 20);
    }
}

#[test]
fn a_kill_leaves_no_earlier_verdict() {
    let project = Project::new();
    for command in ["verify", "compare"] {
        project.run("mc compare failing.c --sarif mc-output/log.sarif").ends("FALSE(unreach-call)", 10);
        let mut child = start(&project, &format!("exec mc {command} hard.c -v --sarif mc-output/log.sarif"));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(project.list("mc-output"), [""; 0]);
    }
}

#[test]
fn every_engine_starts_in_a_small_address_space() {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmarks/programs/transfer.c");
    Project::new().run(&format!("ulimit -v 2000000; mc verify '{program}' --timeout 60")).ends("TRUE", 0);
}

#[test]
fn a_signal_gives_a_result() {
    for signal in ["INT", "TERM"] {
        let project = Project::new();
        let child = start(&project, "exec mc verify hard.c -v");
        project.run(&format!("kill -{signal} {}", child.id()));
        Run::from(child.wait_with_output().unwrap()).ends("UNKNOWN (interrupted)", 20);
        assert_eq!(project.json("mc-output/result.json")["reason"], "interrupted");
    }
}

#[test]
fn a_later_signal_ends_a_run_that_cannot_write() {
    let project = Project::new();
    project.run("mkfifo unread");
    let mut child = start(&project, "exec mc verify hard.c -v --sarif unread");
    while child.try_wait().unwrap().is_none() {
        project.run(&format!("kill {}; sleep 0.2", child.id()));
    }
    assert_eq!(child.wait().unwrap().code(), None);
}

#[test]
fn no_preprocessor_outlives_a_kill() {
    let project = Project::new();
    project.write("stuck.c", "#include <stddef.h>\nint main(void) {}");
    project.write("cpp.sh", "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600");
    let mut child = project.command("exec mc verify stuck.c --cpp 'sh cpp.sh'").spawn().unwrap();
    assert!(eventually(|| project.path("pid").exists()));
    child.kill().and_then(|()| child.wait()).unwrap();
    let status = format!("/proc/{}/stat", project.read("pid").trim());
    assert!(eventually(|| !std::fs::read_to_string(&status).is_ok_and(|status| !status.contains(") Z"))));
}

#[test]
fn the_verdict_is_printed_when_the_folder_cannot_be_made() {
    let run = Project::new().run("mc verify failing.c --output-dir safe.c/out --sarif /dev/full");
    assert_eq!(run.ends("FALSE(unreach-call)", 10).stderr.matches("warning: cannot write to").count(), 2);
}

#[test]
fn running_out_of_room_leaves_no_half_and_nothing_stale() {
    let project = Project::new();
    project.run("mc verify failing.c").ends("FALSE(unreach-call)", 10);
    let run = project.run("ulimit -f 1; mc verify safe.c");
    assert!(run.ends("TRUE", 0).stderr.contains("warning: cannot write to mc-output"));
    let (left, small) = (project.list("mc-output"), ["certificate.json", "coverage.info"]);
    assert!(left.iter().all(|name| small.contains(&name.as_str())), "{left:?}");
}

#[test]
fn what_a_killed_run_had_begun_is_cleared_away() {
    let project = Project::new();
    project.write("mc-output/.harness.c.partial", "int ");
    project.run("mc verify safe.c").ends("TRUE", 0);
    assert!(!project.list("mc-output").iter().any(|name| name.contains("harness")));
}

#[test]
fn runs_at_once_leave_the_files_of_one() {
    let project = Project::new();
    for _ in 0..5 {
        project.run("for file in safe failing safe failing; do mc verify $file.c & done; wait");
        let has_failed = project.json("mc-output/result.json")["verdict"] == "FALSE";
        assert_eq!(project.path("mc-output/harness.c").exists(), has_failed);
        assert_eq!(project.read("mc-output/witness.graphml").contains("violation_witness"), has_failed);
        assert_eq!(project.read("mc-output/coverage.info").contains("failing.c"), has_failed);
    }
}

#[test]
fn a_stream_is_not_taken_for_an_empty_file() {
    let project = Project::new();
    project.write("more.c", "#define NOTHING\n");
    project.run("cat more.c | mc verify safe.c /dev/stdin").is_refused("is a stream");
    project.run("mc verify safe.c /dev/stdin < more.c").is_refused("is a stream");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new();
    for (script, code) in [("exec mc verify failing.c", 10), ("exec mc cfa safe.c", 0), ("exec mc completions zsh", 0)]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let run = Run::from(project.command(script).stdout(writer).output().unwrap());
        assert_eq!((run.code, run.stderr.as_str()), (Some(code), ""));
    }
}
