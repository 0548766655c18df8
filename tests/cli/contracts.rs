//! `mc prove`, and the options that replace functions.

use crate::Project;

const TWICE: &str = "#include <mc.h>
    int twice(int x) MC_REQUIRES(0 <= x && x < 1000) MC_ENSURES(MC_RESULT >= x) { return 2 * x; }\n";

fn with_twice(rest: &str) -> Project {
    let project = Project::new();
    project.write("own.c", &format!("{TWICE}{rest}"));
    project
}

#[test]
fn a_failure_that_only_a_weak_contract_allows_names_it() {
    let project = with_twice("int six(void) MC_ENSURES(MC_RESULT == 6) { return twice(3); }");
    let run = project.run("mc prove own.c");
    assert!(run.ends("TRUE", 0).stdout.contains("six: the contract of `twice` is too weak"), "{run:#?}");
}

#[test]
fn a_broken_precondition_fails_although_the_body_would_not() {
    let project = with_twice("int negative(void) MC_ENSURES(MC_RESULT < 0) { return twice(-3); }");
    project.run("mc prove own.c").ends("FALSE(contract)", 10);
    let functions = project.json("mc-output/result.json")["functions"].clone();
    assert_eq!(
        [&functions[0]["name"], &functions[0]["verdict"], &functions[1]["verdict"]],
        ["negative", "FALSE", "TRUE"]
    );
}

#[test]
fn a_contract_without_a_body_is_listed_as_assumed() {
    let project = with_twice(
        "int one(void) MC_ENSURES(MC_RESULT == 1); int two(void) MC_ENSURES(MC_RESULT == 2) { return one() + 1; }",
    );
    let run = project.run("mc prove own.c");
    assert!(run.ends("TRUE", 0).stdout.contains("one: it has no body, so its contract is assumed"), "{run:#?}");
}

#[test]
fn an_inferred_invariant_can_be_pasted_in() {
    let summing = |clause: &str| {
        with_twice(&format!(
            "unsigned sum(unsigned n) MC_ENSURES(MC_RESULT == 3 * n) {{
                unsigned total = 0;
                for (unsigned i = 0; i < n; i++) {clause} total += 3;
                return total;
            }}"
        ))
    };
    let run = summing("").run("mc prove own.c");
    let offer = run.ends("TRUE", 0).stdout.lines().find_map(|line| Some(&line[line.find("MC_INVARIANT(")?..]));
    let clause = offer.unwrap_or_else(|| panic!("{run:#?}"));
    assert!(clause.contains("total"), "{clause}");
    summing(clause).run("mc prove own.c").ends("TRUE", 0);
}

#[test]
fn contracts_vanish_under_a_compiler() {
    assert_eq!(with_twice("").run("mc header > mc.h && cc -I. -Wall -Werror -c own.c").code, Some(0));
}

#[test]
fn what_cannot_be_done_is_refused() {
    let project = with_twice("int main(void) {}");
    project.run("mc prove safe.c").is_refused("no function has both a contract and a body");
    project.run("mc verify own.c --enforce-contract main").is_refused("`main` has no contract");
    project.run("mc verify own.c --use-contract twice --property assertions").is_refused("does not check contracts");
    project.run("mc verify own.c --use-contract twice --property all").is_refused("says nothing of valid-memtrack");
    project.run("mc verify own.c --no-body thrice").is_refused("`thrice`, which no file defines");
    project.run("mc verify own.c --stubs missing.c").is_refused("cannot read missing.c");
}
