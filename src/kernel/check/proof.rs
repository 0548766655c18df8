//! Certificates whose obligations a solver has refuted.

use super::{Certificate, Counterexample, obligations, schedules};
use crate::kernel::exec::Observer;
use crate::kernel::logic::{Meter, Model, z3_refutes};
use crate::kernel::program::Program;
use crate::task::Stop;

pub(crate) struct CheckedProof {
    certificate: Certificate,
    is_confirmed_by_z3: bool,
}

pub(crate) struct Rejection {
    pub reason: Stop,
    /// For an obligation that does not hold, the values that show it.
    pub model: Option<Model>,
}

impl CheckedProof {
    /// Checks with our own solver. It is a bug if a search's certificate fails.
    pub fn new(program: &Program, certificate: Certificate, meter: &Meter) -> Result<Self, Box<Rejection>> {
        let mut model = None;
        let checked = obligations(program, &certificate, meter, &mut |claim, formula| {
            model = meter.model_of(formula)?;
            tracing::trace!(claim, effort = meter.spent());
            model.as_ref().map_or(Ok(()), |_| Err(Stop::Internal(format!("the proof does not show that {claim}"))))
        });
        checked
            .map(|()| Self { certificate, is_confirmed_by_z3: false })
            .map_err(|reason| Rejection { reason, model }.into())
    }

    /// Checks with Z3 alone.
    pub fn by_z3(program: &Program, certificate: Certificate, meter: &Meter) -> Result<Self, Stop> {
        obligations(program, &certificate, meter, &mut |claim, formula| match z3_refutes(formula, meter)? {
            true => Ok(()),
            false => Err(Stop::Incomplete(format!("the certificate does not show that {claim}"))),
        })?;
        Ok(Self { certificate, is_confirmed_by_z3: true })
    }

    /// Checks [`Certificate::Schedules`], which is a search in itself, and so may come to a failing run instead.
    pub fn by_schedules(
        program: &Program,
        observer: &mut impl Observer,
        meter: &Meter,
    ) -> Result<Result<Self, Counterexample>, Stop> {
        let proof = Self { certificate: Certificate::Schedules, is_confirmed_by_z3: false };
        Ok(schedules::explore(program, observer, meter)?.map_or(Ok(proof), Err))
    }

    pub fn is_confirmed_by_z3(&self) -> bool {
        self.is_confirmed_by_z3
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

impl From<Box<Rejection>> for Stop {
    fn from(rejection: Box<Rejection>) -> Self {
        rejection.reason
    }
}
