//! The inexact functions of `math.h` on constants. The host's library gives the value, and the bounds around it leave
//! room for far more error than either library has.

use super::{CallSite, Value};
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::program::{Expr, FloatKind, Ty, build, scalar};

const DOUBLE: Ty = Ty::Float(FloatKind::Double);

/// Only arguments at which the function is well conditioned, since a `long double` is rounded first.
fn estimate(name: &str, arguments: &[f64]) -> Option<f64> {
    let is_far_from_one = |x: f64| (x - 1.0).abs() > 0.01;
    match (name, arguments) {
        ("exp", &[x]) if x != 0.0 => Some(x.exp()),
        ("exp2", &[x]) if x != 0.0 => Some(x.exp2()),
        ("log", &[x]) if is_far_from_one(x) => Some(x.ln()),
        ("log2", &[x]) if is_far_from_one(x) => Some(x.log2()),
        ("log10", &[x]) if is_far_from_one(x) => Some(x.log10()),
        ("atan", &[x]) => Some(x.atan()),
        ("sin", &[x]) if x.abs() < 3.0 => Some(x.sin()),
        ("cos", &[x]) if x != 0.0 && x.abs() < 1.5 => Some(x.cos()),
        _ => None,
    }
}

impl<'t> Lowering<'t> {
    /// The model that gives any value within bounds, and its call, if that can stand for this one.
    pub(super) fn estimated(&self, name: &str, site: &CallSite<'t>) -> Option<(String, CallSite<'t>)> {
        let constant = |value: &Value| match value {
            Value::Scalar(own @ Expr { ty: Ty::Float(kind), .. }) => {
                Some((*kind, f64::from_bits(scalar::cast(own.ty, DOUBLE, build::bits_of(own)?)? as u64)))
            }
            _ => None,
        };
        let (kinds, arguments): (Vec<_>, Vec<_>) =
            site.arguments.iter().map(|own| constant(&own.value)).collect::<Option<_>>()?;
        let (kind, suffix) = kinds.first().map(|&kind| (kind, library::suffix_of_float(kind)))?;
        // Within these limits nothing overflows or underflows, so `errno` stays as it is.
        let is_moderate = |value: &f64| (1e-30..1e30).contains(&value.abs());
        let value = estimate(name.strip_suffix(suffix)?, &arguments)
            .filter(|value| arguments.iter().chain([value]).all(is_moderate))?;
        let error = value.abs() * if kind == FloatKind::Single { 1e-6 } else { 1e-13 };
        let bounds = [value - error, value + error]
            .map(|bound| build::cast(Ty::Float(kind), build::from_bits(DOUBLE, bound.to_bits().into())));
        let call = CallSite { role: site.role.clone(), ..CallSite::new(bounds, site.result.clone(), site.at) };
        Some((format!("__mc_between{suffix}"), call))
    }
}
