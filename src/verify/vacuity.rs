//! Whether a proof says less than it seems to: no run reaches an assertion, or every run ends at a failed assumption.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::keep_going::{ask_in_groups, failing_edge};
use super::{Options, Place, Subject};
use crate::coverage::Recorder;
use crate::kernel::passes::{self, termination::without_checks};
use crate::kernel::program::{EdgeId, LocId, Op, Program};
use crate::search::engines::{Found, Fuzzer};
use crate::search::portfolio::{self, Algorithm};
use crate::task::{Cancel, Stop};
use crate::tuning::{MOST_VACUITY_SEARCHES, VACUITY_EFFORT, VACUITY_SLICE_STEPS, VACUITY_SLICES};

/// Whether some run comes to one of a set of locations.
type Answer = Result<bool, Stop>;

struct Prober<'a> {
    program: &'a Program,
    options: &'a Options,
    cancel: &'a Cancel,
}

/// With [`Options::vacuity`] the questions get all the time that is left. A vacuous proof is an error.
pub(super) fn check(subject: &Subject, options: &Options, cancel: &Cancel) -> Result<(), Stop> {
    let (program, prober) = (&subject.program, Prober { program: &subject.program, options, cancel });
    let is_proved = subject.findings().decisive.as_ref().is_some_and(|(finding, _)| finding.failure().is_none());
    let is_assumption = |&edge: &EdgeId| {
        let edge = &program.edges[edge];
        matches!(edge.op, Op::Assume { .. })
            && edge.origin.is_some()
            && program.locations[edge.from].outgoing.len() == 1
    };
    let assumptions = program.edges.indices().filter(is_assumption).collect_vec();
    if is_proved && program.is_strict() && !assumptions.is_empty() {
        // A deadline may come before the answer does.
        subject.findings().may_be_vacuous = true;
        let is_vacuous = prober.is_vacuous();
        subject.findings().may_be_vacuous = is_vacuous.is_err();
        if is_vacuous == Ok(true) {
            subject.findings().decisive = None;
            return Err(Stop::Vacuous(format!(
                "every run ends at a failed assumption, such as that at {}",
                program.place(prober.blame(&assumptions))
            )));
        }
    }
    if !(options.vacuity || (is_proved && program.is_strict())) {
        return Ok(());
    }
    let (spans, starts): (Vec<_>, Vec<_>) = passes::assertions(program).into_iter().unzip();
    let function = |index: usize| starts[index].first().map(|&start| program.locations[start].function);
    let places =
        spans.iter().enumerate().map(|(index, &span)| Place::new(program, span, function(index))).collect_vec();
    let answers = prober.on_small_budget(&starts);
    let open = answers.iter().positions(Result::is_err).collect_vec();
    subject.findings().assertions = places.into_iter().zip(answers).collect();
    if !options.vacuity || open.is_empty() {
        return Ok(());
    }
    let targets = open.iter().map(|&index| starts[index].clone()).collect_vec();
    ask_in_groups(
        vec![(0..open.len()).collect()],
        options,
        cancel,
        |group, search| prober.ask(&targets, group, search),
        |answered, result| {
            let is_reached = result.map(|decision| failing_edge(&decision).is_some());
            for &index in answered {
                if let Some((_, answer)) = subject.findings().assertions.get_mut(open[index]) {
                    *answer = is_reached.clone();
                }
            }
        },
    )
}

impl Prober<'_> {
    /// No run ends properly, and none goes on for ever.
    fn is_vacuous(&self) -> Answer {
        let ends =
            self.program.edges.iter().filter(|edge| matches!(edge.op, Op::Halt(_))).map(|edge| edge.from).collect();
        let (ends, search) = ([ends], portfolio::Options { algorithm: Algorithm::Auto, ..self.options.search() });
        let is_reached = match self.on_small_budget(&ends).remove(0) {
            Err(_) if self.options.vacuity => self.ask(&ends, &[0], &search)?.1.is_some(),
            answer => answer?,
        };
        if is_reached {
            return Ok(false);
        }
        let bounded =
            portfolio::Options { algorithm: Algorithm::Bmc, budget: Some(VACUITY_EFFORT), ..self.options.search() };
        portfolio::decide(&without_checks(self.program), &bounded, &Recorder::new(self.program), self.cancel)
            .map(|_| true)
    }

    /// An assumption that runs reach and none passes, or else the last that they reach.
    fn blame(&self, assumptions: &[EdgeId]) -> EdgeId {
        let sides = assumptions.iter().flat_map(|&edge| [self.program.edges[edge].from, self.program.edges[edge].to]);
        let answers = self.on_small_budget(&sides.map(|location| vec![location]).collect_vec());
        let reached = assumptions.iter().zip(answers.chunks(2)).filter(|(_, sides)| sides[0] == Ok(true));
        reached.max_by_key(|(_, sides)| sides[1] != Ok(true)).map_or(assumptions[0], |(&edge, _)| edge)
    }

    fn on_small_budget(&self, targets: &[Vec<LocId>]) -> Vec<Answer> {
        let mut answers = self.by_running(targets);
        for _ in 0..MOST_VACUITY_SEARCHES {
            let open = answers.iter().positions(Result::is_err).collect_vec();
            let search = portfolio::Options {
                budget: Some(VACUITY_EFFORT),
                algorithm: Algorithm::Auto,
                ..self.options.search()
            };
            match (!open.is_empty()).then(|| self.ask(targets, &open, &search)) {
                Some(Ok((_, Some(reached)))) => answers[reached] = Ok(true),
                Some(Ok((_, None))) => open.into_iter().for_each(|index| answers[index] = Ok(false)),
                _ => break,
            }
        }
        answers
    }

    fn by_running(&self, targets: &[Vec<LocId>]) -> Vec<Answer> {
        let (program, mut answers) = (self.program, vec![Err(Stop::Exhausted); targets.len()]);
        if targets.is_empty() {
            return answers;
        }
        let (mut fuzzer, recorder) = (Fuzzer::new(program, false), Recorder::new(program));
        for _ in 0..VACUITY_SLICES {
            let result = fuzzer.advance(VACUITY_SLICE_STEPS, &recorder, self.cancel);
            let visited = program.edges.iter_enumerated().filter(|&(id, _)| recorder.has_visited(id));
            let reached: FxHashSet<_> = visited
                .flat_map(|(_, edge)| [edge.from, if let Op::Call(_) = edge.op { edge.from } else { edge.to }])
                .collect();
            for (answer, locations) in answers.iter_mut().zip(targets) {
                if locations.iter().any(|location| reached.contains(location)) {
                    *answer = Ok(true);
                } else if matches!(result, Ok(Found::OnlyRun)) {
                    *answer = Ok(false);
                }
            }
            if !matches!(result, Err(Stop::Exhausted)) || answers.iter().all(Result::is_ok) {
                break;
            }
        }
        answers
    }

    /// A decision on whether any target of the group is reached, and if so which.
    fn ask(
        &self,
        targets: &[Vec<LocId>],
        group: &[usize],
        search: &portfolio::Options,
    ) -> Result<(portfolio::Decision, Option<usize>), Stop> {
        let probes = group.iter().flat_map(|&index| targets[index].iter().copied()).unique();
        let program = passes::with_probes(self.program, probes);
        let decision = portfolio::decide(&program, search, &Recorder::new(&program), self.cancel)?;
        let probe = failing_edge(&decision).map(|edge| program.edges[edge].from);
        let reached = probe.and_then(|probe| group.iter().copied().find(|&index| targets[index].contains(&probe)));
        Ok((decision, reached))
    }
}
