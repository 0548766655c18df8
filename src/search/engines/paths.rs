//! Symbolic execution of every path (King, 1976), for programs with few of them. It gives up early on the others.

use std::cell::RefCell;
use std::rc::Rc;

use super::Evidence;
use crate::coverage::Recorder;
use crate::kernel::check::Certificate;
use crate::kernel::encode::{Encoding, Fork, Walk};
use crate::kernel::logic::{Model, Term};
use crate::search::path::replay;
use crate::task::Stop;
use crate::tuning::{LONGEST_PATH_QUERY, LONGEST_WALK, MOST_OPEN_FORKS, PATH_BOUND, WALK_TRIAL};

pub(crate) fn search(encoding: &Encoding, recorder: &Recorder) -> Result<Evidence, Stop> {
    let meter = encoding.meter;
    let solve = |formula| meter.within(LONGEST_PATH_QUERY, || meter.model_of(formula))?.ok_or(Stop::Exhausted);
    // For each fork of the path under way, a model of each way that a run may take.
    let (models, digits) = (RefCell::new(Vec::<[Option<Rc<Model>>; 2]>::new()), RefCell::new(String::new()));
    let select = |forks: &[Fork], guards: [Term; 2]| {
        if forks.iter().filter(|fork| fork.divides).count() > MOST_OPEN_FORKS {
            return Err(Stop::Exhausted);
        }
        let mut models = models.borrow_mut();
        models.truncate(forks.len());
        let so_far = models.last().zip(forks.last()).and_then(|(own, fork)| own[fork.way].clone()).unwrap_or_default();
        let [first, second] = guards.map(|guard| {
            if so_far.holds(guard) { Ok(Some(so_far.clone())) } else { solve(guard).map(|model| model.map(Rc::new)) }
        });
        let found = [first?, second?];
        let ways = [0, 1].map(|way| found[way].is_some());
        models.push(found);
        digits.borrow_mut().push(char::from(b'0' + u8::from(ways[0]) + 2 * u8::from(ways[1])));
        Ok(ways)
    };
    let mut walk = Some(Walk::new(&select));
    while let Some(forks) = walk.as_ref().map(Walk::forks) {
        if meter.spent() > WALK_TRIAL && meter.spent() as f64 > LONGEST_WALK as f64 * share_done(forks) {
            return Err(Stop::Exhausted);
        }
        let path = encoding.unroll(PATH_BOUND, &|_, _| Ok(false), &mut walk, |edges| recorder.visit(edges))?;
        if let Some(model) = solve(path.error)? {
            return replay(encoding, &model, &path.choices, u64::MAX).map(Evidence::Counterexample);
        } else if solve(path.beyond)?.is_some() {
            return Err(Stop::Exhausted);
        }
    }
    Ok(Evidence::Certificate(Certificate::Paths { forks: digits.take() }))
}

/// The share of the paths that comes before this one, if each fork halves them.
fn share_done(forks: &[Fork]) -> f64 {
    forks.iter().filter(|fork| fork.divides).rev().fold(0.0, |below, fork| (fork.way as f64 + below) / 2.0)
}
