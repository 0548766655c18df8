//! What the user asks of a data structure.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// The height when neither bound is given.
const USUAL_HEIGHT: usize = 3;
const USUAL_VALUES: RangeInclusive<i128> = 0..=3;

/// Everything is still a name.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Structure")]
pub(crate) struct Request {
    /// The root struct, such as 'struct tree', or a typedef of it
    #[arg(long = "type", value_name = "TYPE")]
    pub root: String,
    /// Takes a pointer to the root, and returns non-zero for a valid instance; repeatable
    #[arg(long = "invariant", value_name = "FUNCTION")]
    pub invariants: Vec<String>,
    /// Takes a pointer to a node, and must hold at every node of that type; repeatable
    #[arg(long = "local-invariant", value_name = "FUNCTION")]
    pub local_invariants: Vec<String>,
    /// Takes a pointer to the root, and then integers; repeatable
    #[arg(long = "operation", value_name = "FUNCTION", required = true)]
    pub operations: Vec<String>,
    /// The most nodes on a path below the root [default: 3, unless --objects is given]
    #[arg(long, value_name = "COUNT")]
    height: Option<usize>,
    /// The most objects of each type
    #[arg(long, value_name = "COUNT")]
    pub objects: Option<usize>,
    /// The inclusive range of integer fields and arguments, or of those with one name; repeatable [default: 0..3]
    #[arg(long, value_name = "[FIELD=]LO..HI", allow_hyphen_values = true)]
    pub values: Vec<Values>,
    /// A pointer that refers to an existing node and does not own it; repeatable
    #[arg(long = "link", value_name = "FIELD")]
    pub links: Vec<String>,
    /// A field that only the invariant uses, and that the function FIELD_of computes; repeatable
    #[arg(long = "ghost", value_name = "FIELD")]
    pub ghosts: Vec<String>,
    /// Calling it is how an operation reports an error; repeatable
    #[arg(long = "error-function", value_name = "FUNCTION")]
    pub error_functions: Vec<String>,
    /// The most steps of one run
    #[arg(long, value_name = "COUNT", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    pub step_limit: u32,
    /// Run every instance, for comparison
    #[arg(long)]
    pub no_prune: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Values {
    /// `None` for all that no other range names.
    pub name: Option<String>,
    pub range: RangeInclusive<i128>,
}

impl Request {
    pub fn height(&self) -> Option<usize> {
        self.height.or(self.objects.is_none().then_some(USUAL_HEIGHT))
    }

    pub fn general_values(&self) -> RangeInclusive<i128> {
        self.values.iter().rfind(|values| values.name.is_none()).map_or(USUAL_VALUES, |values| values.range.clone())
    }

    /// The functions that are called from outside the program.
    pub fn functions(&self) -> Vec<String> {
        let named = self.invariants.iter().chain(&self.local_invariants).chain(&self.operations).cloned();
        named.chain(self.ghosts.iter().map(|ghost| ghost_function(ghost))).collect()
    }
}

/// The field may be qualified, as in `node.height`.
pub(super) fn ghost_function(field: &str) -> String {
    format!("{}_of", field.rsplit('.').next().unwrap_or(field))
}

impl FromStr for Values {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, range) = text.split_once('=').map_or((None, text), |(name, range)| (Some(name.trim()), range));
        let ends = range.split_once("..").and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
        match ends {
            Some((low, high)) if low <= high => Ok(Self { name: name.map(str::to_owned), range: low..=high }),
            Some(_) => Err("the range is empty: put the lower end first"),
            None => Err("expected LO..HI or FIELD=LO..HI, such as 0..7 or size=0..3"),
        }
    }
}
