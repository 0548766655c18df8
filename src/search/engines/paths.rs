//! Symbolic execution of every path (King, 1976), for programs with few of them. It gives up early on the others.

use crate::kernel::check::{Evidence, Proof};
use crate::kernel::encode::{Encoding, Walk};
use crate::kernel::logic::MILLISECOND;
use crate::search::interpolate::replay;
use crate::task::Stop;

const LONGEST_QUERY: u64 = 300 * MILLISECOND;
/// After this effort, the search goes on only if at its pace it would end within [`LONGEST_WALK`].
const TRIAL: u64 = 200 * MILLISECOND;
const LONGEST_WALK: f64 = 2e4 * MILLISECOND as f64;

pub(super) fn search<'a>(encoding: &'a Encoding<'a>) -> Result<Evidence<'a>, Stop> {
    let meter = encoding.meter;
    let judge = |formula| meter.within(LONGEST_QUERY, || meter.model_of(formula))?.ok_or(Stop::Exhausted);
    let mut rest = Some(Walk::new(&judge));
    while let Some(walk) = rest {
        if meter.spent() > TRIAL && meter.spent() as f64 > LONGEST_WALK * walk.share_done() {
            return Err(Stop::Exhausted);
        }
        let path;
        (path, rest) = walk.advance(encoding)?;
        if let Some(model) = judge(path.error)? {
            return replay(encoding, &model, &path.choices).map(Evidence::Counterexample);
        } else if judge(path.beyond)?.is_some() {
            return Err(Stop::Exhausted);
        }
    }
    Ok(Evidence::Proof(Proof::Paths(encoding)))
}
