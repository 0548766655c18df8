//! The formulas that must have no model for a certificate to prove a program.
//!
//! They are derived from the program alone, with nothing of the search's. Nothing in the certificate is trusted.

use std::cell::{Cell, RefCell};

use itertools::Itertools;

use super::{Certificate, annotation, cases, runs, schedules, shapes, states};
use crate::kernel::encode::{Encoding, Fork, Point, Runs, Unrolling, View, Walk};
use crate::kernel::facts::Facts;
use crate::kernel::logic::{Meter, Term};
use crate::kernel::passes::{
    self,
    termination::{self, Rank},
};
use crate::kernel::program::Program;
use crate::kernel::system::{Procedures, System};
use crate::task::{Label, Stop};
use crate::tuning::PATH_BOUND;

/// Takes what an obligation says, and its formula.
pub(crate) type Discharge<'a> = &'a mut dyn FnMut(&str, Term) -> Result<(), Stop>;

pub(crate) fn obligations(
    program: &Program,
    certificate: &Certificate,
    meter: &Meter,
    discharge: Discharge,
) -> Result<(), Stop> {
    let must_end = program.termination_checks().next().is_some();
    match certificate {
        Certificate::Runs { bits } => {
            return discharge("each run ends safely", Term::boolean(!runs::are_all_safe(program, *bits, meter)?));
        }
        Certificate::Schedules => {
            return discharge("no state fails", Term::boolean(schedules::explore(program, &mut (), meter)?.is_some()));
        }
        Certificate::Reduced { reduction, proof } if program.has_threads => {
            let reduced = reduction.apply(program, &|effort| meter.charge(effort))?;
            return obligations(&reduced.program, proof, meter, discharge);
        }
        Certificate::Ranked { groups, safety } => {
            return of_ranks(program, groups, safety.as_deref(), meter, discharge);
        }
        // Of the proofs of safety, only these show that every run ends.
        Certificate::Bound { .. } | Certificate::Paths { .. } if must_end => {
            return obligations(&termination::without_checks(program), certificate, meter, discharge);
        }
        _ if program.has_threads || must_end => return Err(misfit()),
        Certificate::Shapes { folding, shapes } => {
            return discharge(
                "the shapes are closed",
                Term::boolean(!shapes::are_closed(program, *folding, shapes, meter)?),
            );
        }
        _ => {}
    }
    let facts = Facts::of(program);
    let encoding = Encoding::new(program, &facts, meter, Runs::All);
    let system = |view: &View| Procedures::new(&encoding, view.clone());
    match certificate {
        Certificate::Invariants { view, invariants } => {
            let system = &system(view)?;
            annotation::are_inductive(system, &annotation::read(system, invariants)?, true, discharge)
        }
        Certificate::KInduction { view, invariants, steps: steps @ 1.. } => {
            let system = &system(view)?;
            let (annotated, system): (_, &dyn System) = (annotation::read(system, invariants)?, system);
            annotation::are_inductive(system, &annotated, false, discharge)?;
            let (_, error, beyond) = system.base_case(*steps)?;
            discharge(&format!("no run fails within {steps} blocks"), error)?;
            discharge(&format!("no run recurses too deep within {steps} blocks"), beyond)?;
            let step = system.step_case(*steps, &annotated.1)?;
            discharge(&format!("no run fails after {steps} blocks that keep to the invariants"), step)
        }
        Certificate::States { view, points, places, states } => {
            states::are_closed(&system(view)?, points, places, states, discharge)
        }
        Certificate::Cases { view, cases } => cases::are_closed(&encoding, view, cases, discharge),
        Certificate::Bound { bound, pruned } => of_bound(&encoding, *bound, pruned, discharge),
        Certificate::Paths { forks } => of_paths(&encoding, forks, discharge),
        _ => Err(misfit()),
    }
}

fn of_ranks(
    program: &Program,
    groups: &[(Vec<Rank>, Certificate)],
    safety: Option<&Certificate>,
    meter: &Meter,
    discharge: Discharge,
) -> Result<(), Stop> {
    let ranked = groups.iter().flat_map(|(ranks, _)| ranks).map(|rank| rank.check).collect_vec();
    let (checks, others): (Vec<_>, Vec<_>) =
        passes::reachable_violations(program).into_iter().partition(|&(_, label)| label == Label::Termination);
    for (check, _) in checks {
        discharge(
            &format!("there is a rank for {}", program.place(check)),
            Term::boolean(!ranked.contains(&check.raw())),
        )?;
    }
    // The proof of each group also shows that no run comes to what is not modelled.
    if groups.is_empty() || !others.is_empty() {
        obligations(&termination::without_checks(program), safety.ok_or_else(misfit)?, meter, discharge)?;
    }
    for (ranks, proof) in groups {
        obligations(&termination::with_ranks(program, ranks).ok_or_else(misfit)?.0, proof, meter, discharge)?;
    }
    Ok(())
}

fn of_bound(encoding: &Encoding, bound: u32, pruned: &[u64], discharge: Discharge) -> Result<(), Stop> {
    let (count, left_out) = (Cell::new(0), RefCell::new(Vec::new()));
    let prune = |guard, _| {
        let is_pruned = pruned.binary_search(&count.replace(count.get() + 1)).is_ok();
        left_out.borrow_mut().extend(is_pruned.then_some(guard));
        Ok(is_pruned)
    };
    let unrolling = encoding.unroll(bound, &prune, &mut None, |_| ())?;
    of_unrolling(&unrolling, left_out.take(), discharge)
}

fn of_paths(encoding: &Encoding, forks: &str, discharge: Discharge) -> Result<(), Stop> {
    let (digits, left_out) = (RefCell::new(forks.bytes()), RefCell::new(Vec::new()));
    let select = |_: &[Fork], guards: [Term; 2]| {
        let digit = digits.borrow_mut().next().ok_or_else(misfit)?;
        let ways = [0, 1].map(|way| digit >> way & 1 == 1);
        left_out.borrow_mut().extend((0..2).filter(|&way| !ways[way]).map(|way| guards[way]));
        Ok(ways)
    };
    let mut walk = Some(Walk::new(&select));
    while walk.is_some() {
        let path = encoding.unroll(PATH_BOUND, &|_, _| Ok(false), &mut walk, |_| ())?;
        of_unrolling(&path, left_out.take(), discharge)?;
    }
    Ok(())
}

fn of_unrolling(unrolling: &Unrolling, left_out: Vec<Term>, discharge: Discharge) -> Result<(), Stop> {
    left_out.into_iter().try_for_each(|guard| discharge("no run takes a branch that is left out", guard))?;
    discharge("no run goes past the bound", unrolling.beyond)?;
    discharge("no run fails within the bound", unrolling.error)
}

pub(super) fn describe(program: &Program, point: Point) -> String {
    match point {
        Point::Entry(function) if function == program.start => "the start".into(),
        Point::Entry(function) => format!("the entry of {}", program.functions[function].name),
        Point::Exit(function) => format!("the exit of {}", program.functions[function].name),
        Point::At(_, location) => match program.locations[location].loop_keyword {
            Some(span) => format!("the loop at {}:{}", program.files[span.file].name, span.start.line),
            None => format!("a location in {}", program.functions[program.locations[location].function].name),
        },
        Point::Error => "a failure".into(),
        Point::Beyond => "a deeper recursion".into(),
    }
}

pub(super) fn misfit() -> Stop {
    Stop::Incomplete("the certificate does not fit the program".into())
}
