//! The loop: pick an instance, run the operation on it, establish the invariant for its class, and remove the class.

use itertools::Itertools;

use super::failure::Failure;
use super::model::nth;
use super::sets::{Point, Set};
use super::skeleton::{Digits, Skeleton, Slot};
use super::space::{Region, sample};
use super::symbolic::{Evaluation, Evaluator, Guide, MOST_STEPS, Trail, Trouble, Value, pointer};
use super::trial::{Bench, Trial};
use super::validity::{Doubt, Start, spell};
use super::{SharedFindings, Subject};
use crate::task::Stop;

/// The share of the space that is done is estimated from this many random instances.
const SAMPLES: usize = 400;

pub(super) struct ClassSearch<'a> {
    pub subject: &'a Subject,
    pub skeleton: &'a Skeleton,
    pub start: Start<'a>,
    pub evaluator: Evaluator<'a>,
    pub bench: Bench<'a>,
    pub shared: &'a SharedFindings,
    pub prunes: bool,
    /// Why the first class that could not be decided was not.
    pub undecided: Option<Stop>,
}

/// A failure, and the point that it was found at.
type Found = (Box<Failure>, Point);

/// What one run has shown.
enum Finding {
    /// There is nothing more to learn of the region's instances that meet these conditions.
    Class(Vec<Set>),
    Failure(Found),
}

impl ClassSearch<'_> {
    /// `Ok` means that a failure is among the findings, or that the classes of every operation cover the space.
    pub fn decide(&mut self) -> Result<(), Stop> {
        for operation in 0..self.subject.model.operations.len() {
            if let Some(found) = self.check(operation, &Region::default(), true)? {
                return self.shrink(found);
            }
        }
        self.undecided.take().map_or(Ok(()), Err)
    }

    /// Looks for a failure with the fewest nodes, and then with the least numbers in the root, such as a size.
    fn shrink(&mut self, (failure, mut point): Found) -> Result<(), Stop> {
        let (skeleton, model) = (self.skeleton, &self.subject.model);
        let sets = &mut self.evaluator.values.sets;
        let mut measures = vec![skeleton.counts(sets, failure.before.nodes.len() - 1, |position| position.depth > 0)];
        for (slot, field) in skeleton.positions[0].slots.iter().zip(&model.layouts[&model.root].fields) {
            if let (Slot::Number(digits), false) = (slot, field.path.contains('[')) {
                measures.push((0..digits.count).map(|number| digits.equal(sets, number)).collect());
            }
        }
        self.shared.record_failure(self.subject, *failure, self.evaluator.cancel)?;
        let mut settled = Region::default();
        for steps in measures {
            'ascent: for step in steps {
                let region = settled.with(&mut self.evaluator.values.sets, step);
                let mut is_least = self.evaluator.values.sets.contains(step, &point);
                for operation in 0..model.operations.len() {
                    if !is_least && let Some((failure, smaller)) = self.check(operation, &region, false)? {
                        self.shared.record_failure(self.subject, *failure, self.evaluator.cancel)?;
                        (point, is_least) = (smaller, true);
                    }
                }
                if is_least {
                    settled = region;
                    break 'ascent;
                }
            }
        }
        Ok(())
    }

    /// Checks the operation on the valid instances of a region, with all arguments.
    ///
    /// `remaining` is what is left of that, in disjoint parts. A part leaves it only if it is shown to be empty, or
    /// is cut into a checked class and the parts that make up the rest. So the classes cover the region.
    fn check(&mut self, operation: usize, region: &Region, shows_progress: bool) -> Result<Option<Found>, Stop> {
        let (digits, sets) = (&self.skeleton.arguments[operation], &mut self.evaluator.values.sets);
        let region = digits.iter().fold(region.clone(), |region, digits| {
            let in_range = digits.in_range(sets);
            region.with(sets, in_range)
        });
        if !self.prunes {
            return self.check_each(operation, &region);
        }
        let mut samples = if shows_progress { self.samples(digits) } else { Vec::new() };
        let mut remaining = vec![region];
        while let Some(mut region) = remaining.pop() {
            let Some(point) = self.evaluator.space.pick(&mut self.evaluator.values.sets, &region) else { continue };
            let conditions = match self.check_class(operation, &region, point)? {
                Finding::Class(conditions) => conditions,
                Finding::Failure(found) => return Ok(Some(found)),
            };
            let Evaluator { values, space, .. } = &mut self.evaluator;
            let sets = &mut values.sets;
            for condition in conditions.into_iter().unique() {
                let opposite = sets.not(condition);
                let rest = region.with(sets, opposite);
                if !rest.is_plainly_empty() && !space.rules_out(sets, &rest, sets.kinds(opposite)) {
                    remaining.push(rest);
                }
                region = region.with(sets, condition);
            }
            if shows_progress {
                samples.retain(|sample| !region.contains(sets, sample));
                self.shared.advance(operation, 1.0 - samples.len() as f64 / SAMPLES as f64);
            }
        }
        if samples.is_empty() { Ok(None) } else { Err(Stop::Internal("an instance is in no class".into())) }
    }

    fn check_class(&mut self, operation: usize, region: &Region, point: Point) -> Result<Finding, Stop> {
        let (has_returned, trail) = match self.run(operation, &point)? {
            Trial::Passed { has_returned, trail, .. } => (has_returned, trail),
            Trial::Failed(failure) => return Ok(Finding::Failure((failure, point))),
            Trial::Undecided(stop) => {
                self.undecided.get_or_insert(stop);
                // Its class stays undecided, but another may still fail.
                self.follow(operation, point, self.subject.step_limit)
                    .map(drop)
                    .or_else(|_| self.evaluator.cancel.check())?;
                return Ok(Finding::Class(self.evaluator.take_conditions()));
            }
        };
        let Evaluation { returned, mut faults, .. } = self.follow(operation, point, MOST_STEPS)?;
        let is_same_run = self.evaluator.guide.as_ref().is_some_and(|guide| guide.trail == trail)
            && returned.is_some() == has_returned;
        match faults.pop().filter(|fault| fault.trouble != Trouble::Crash) {
            Some(fault) => _ = self.undecided.get_or_insert(fault.into_stop(self.evaluator.program)),
            None if !is_same_run => return Err(Stop::Internal("a class takes another way than its instance".into())),
            None => {}
        }
        let Some((_, memory)) = returned else {
            return Ok(Finding::Class(self.evaluator.take_conditions()));
        };
        let (conditions, doubts) = self.start.doubts(&mut self.evaluator, memory, region)?;
        for Doubt { set, reason } in doubts {
            let Evaluator { values, space, class, program, .. } = &mut self.evaluator;
            let (suspects, program) = (class.with(&mut values.sets, set), *program);
            let Some(point) = space.pick(&mut values.sets, &suspects) else { continue };
            let stop = match self.run(operation, &point)? {
                Trial::Failed(failure) => return Ok(Finding::Failure((failure, point))),
                Trial::Undecided(stop) => stop,
                Trial::Passed { .. } => match reason {
                    Some(fault) => fault.into_stop(program),
                    None => Stop::Internal("the interpreter does not confirm that an invariant breaks".into()),
                },
            };
            self.undecided.get_or_insert(stop);
        }
        Ok(Finding::Class(conditions))
    }

    /// Runs the operation on all instances that go the way that the point does.
    fn follow(&mut self, index: usize, point: Point, steps: u64) -> Result<Evaluation, Stop> {
        let operation = &self.subject.model.operations[index];
        let mut arguments = vec![Value::Known(pointer(self.start.root, 0))];
        for (parameter, &digits) in operation.parameters.iter().zip(&self.skeleton.arguments[index]) {
            arguments.push(spell(&mut self.evaluator, digits, |number| nth(&parameter.range, parameter.ty, number)));
        }
        self.evaluator.guide = Some(Guide { point, conditions: Vec::new(), trail: Trail::default() });
        self.evaluator.run(operation.callee.id, &arguments, &self.start.memory, Set::ALL, false, steps)
    }

    /// Runs every instance with all arguments.
    fn check_each(&mut self, operation: usize, region: &Region) -> Result<Option<Found>, Stop> {
        let sets = &mut self.evaluator.values.sets;
        let others = self.skeleton.arguments.iter().enumerate().filter(|&(other, _)| other != operation);
        let mut parts = others.flat_map(|(_, digits)| digits).map(|digits| digits.equal(sets, 0)).collect_vec();
        parts.extend(region.parts().iter().chain([&self.evaluator.space.valid]));
        let all = sets.intersection(&parts);
        let diagram = sets.diagram(all).clone();
        let total = diagram.cardinality();
        for (done, point) in diagram.sat_valuations().enumerate() {
            match self.run(operation, &point)? {
                Trial::Failed(failure) => return Ok(Some((failure, point))),
                Trial::Undecided(stop) => _ = self.undecided.get_or_insert(stop),
                Trial::Passed { guess: Some(edge), .. } => {
                    let place = || self.subject.program.place(edge);
                    self.undecided.get_or_insert_with(|| {
                        Stop::Unsupported(format!("an uninitialised or arbitrary value at {}", place()))
                    });
                }
                Trial::Passed { .. } => {}
            }
            self.shared.advance(operation, (done + 1) as f64 / total);
        }
        Ok(None)
    }

    fn run(&mut self, operation: usize, point: &Point) -> Result<Trial, Stop> {
        let model = &self.subject.model;
        let parameters = model.operations[operation].parameters.iter().zip(&self.skeleton.arguments[operation]);
        let arguments = parameters.map(|(parameter, digits)| nth(&parameter.range, parameter.ty, digits.read(point)));
        let trial = self.bench.try_out(self.skeleton.decode(model, point), operation, arguments.collect())?;
        self.shared.count_run(operation, matches!(trial, Trial::Passed { has_returned: true, .. }));
        Ok(trial)
    }

    fn samples(&self, arguments: &[Digits]) -> Vec<Point> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut samples = sample(self.evaluator.values.sets.diagram(self.evaluator.space.valid), SAMPLES, &mut random);
        for sample in &mut samples {
            arguments.iter().for_each(|digits| digits.write(sample, random.usize(..digits.count)));
        }
        samples
    }
}
