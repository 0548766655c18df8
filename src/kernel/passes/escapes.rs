//! What a function without a body may do beyond its arguments: write the globals that other files can name and the
//! objects that have escaped, and call the functions whose addresses have escaped.
//!
//! A proof allows for all that. A counterexample must not rest on it, so it lies behind a [`Choice::Interference`].

use indexmap::IndexMap;
use itertools::Itertools;

use super::edit::{self, ghost};
use crate::kernel::facts::Escapes;
use crate::kernel::program::build::{self, differs, literal, or, read, size_type, unary};
use crate::kernel::program::{
    Choice, DeclarationId, Expr, FunctionId, LocId, Mark, Op, Program, SiteId, Storage, Ty, UnaryOp, VarId,
};

pub(super) fn instrument(program: &mut Program) {
    let calls = program.edges.iter_enumerated().filter_map(|(id, edge)| match &edge.op {
        Op::Mark(Mark::Escape { function, arguments }) => Some((id, function.clone(), arguments.clone())),
        _ => None,
    });
    let calls = calls.collect_vec();
    let Some(escapes) = (!calls.is_empty()).then(|| Escapes::of(program)) else { return };
    let is_external =
        |declaration: Option<DeclarationId>| declaration.is_some_and(|id| program.declarations[id].is_external);
    let globals = program
        .variables
        .indices()
        .filter(|&variable| is_external(program.variables[variable].declaration))
        .collect_vec();
    let statics =
        program.sites.indices().filter(|&site| is_external(program.sites[site].declaration)).map(build::address_of);
    let roots = globals.iter().map(|&global| read(program, global)).chain(statics).collect_vec();
    let exposed = escapes.reachable_from(&roots).into_iter().filter(|&site| is_writable(program, site));
    // A ghost flag says whether the site has escaped yet. A site that other files can reach from the start needs none.
    let mut sites: IndexMap<SiteId, Option<VarId>> = exposed.map(|site| (site, None)).collect();
    for (edge, _, arguments) in &calls {
        for site in escapes.reachable_from(arguments) {
            if (is_writable(program, site) || is_function(program, site))
                && let Some(target) =
                    *sites.entry(site).or_insert_with(|| Some(ghost(program, "has_escaped", Ty::BOOL, None)))
            {
                edit::insert(program, program.edges[*edge].from, Op::Assign { target, value: literal(Ty::BOOL, 1) });
            }
        }
    }
    let globals =
        globals.into_iter().filter(|&global| !is_const(program, program.variables[global].declaration)).collect_vec();
    if globals.is_empty() && sites.is_empty() {
        return;
    }
    let kind = if sites.keys().any(|&site| is_function(program, site)) {
        "a write or a call back"
    } else {
        "a write to a global or an escaped object"
    };
    let callee = add_interference(program, &globals, &sites);
    for (edge, function, _) in calls {
        let location = program.edges[edge].from;
        let (origin, target) = (
            edit::plain_origin(program, location),
            program.add_temporary(Ty::BOOL, Some(program.locations[location].function)),
        );
        let choice = Choice::Interference(format!("{kind} by `{function}`, which has no body,"));
        let chosen = edit::insert(program, location, Op::Havoc { target, choice });
        let (rest, taken) = edit::branch(program, chosen, read(program, target));
        program.add_edge(taken, rest, Op::call(callee, Vec::new(), Vec::new()), origin);
    }
}

/// Adds a function that overwrites the globals and the escaped objects. It is unsupported for a function to have
/// escaped, or a site that has had several live objects at once.
fn add_interference(program: &mut Program, globals: &[VarId], sites: &IndexMap<SiteId, Option<VarId>>) -> FunctionId {
    let function = program.add_function("<interference>".into(), None);
    let (entry, exit) = (program.functions[function].entry, program.functions[function].exit);
    program.add_edge(entry, exit, Op::Skip, None);
    let mut location = globals.iter().fold(entry, |location, &target| {
        edit::insert(program, location, Op::Havoc { target, choice: Choice::External })
    });
    for (&site, flag) in sites {
        let has_escaped = flag.map_or(literal(Ty::BOOL, 1), |flag| read(program, flag));
        let (object, is_untracked) = match program.sites[site].storage {
            Storage::Static { .. } => (build::address_of(site), literal(Ty::BOOL, is_function(program, site).into())),
            _ => watch_allocations(program, site),
        };
        location = give_up_if(program, location, build::and(has_escaped.clone(), is_untracked));
        let size = unary(size_type(program), UnaryOp::ObjectSize, &object);
        let (rest, taken) = edit::branch(program, location, has_escaped);
        program.add_edge(taken, rest, Op::Fill { destination: object, byte: None, size }, None);
        location = rest;
    }
    function
}

fn give_up_if(program: &mut Program, location: LocId, condition: Expr) -> LocId {
    if condition.integer() == Some(0) {
        return location;
    }
    let (rest, taken) = edit::branch(program, location, condition);
    let end = program.add_location(program.locations[location].function);
    program.add_edge(
        taken,
        end,
        Op::Unsupported("what a function without a body does with what it is given".into()),
        None,
    );
    rest
}

/// Gives a pointer to the site's latest object, and a flag that is set once two of its objects have lived at the same
/// time.
fn watch_allocations(program: &mut Program, site: SiteId) -> (Expr, Expr) {
    let (latest, overlaps) =
        (ghost(program, "latest_object", Ty::Pointer, None), ghost(program, "has_several", Ty::BOOL, None));
    program.weak_pointers.push(latest);
    let still_lives = differs(&unary(size_type(program), UnaryOp::ObjectSize, read(program, latest)), 0);
    for edge in program.edges.indices() {
        if let Op::Allocate { target, site: own, .. } = program.edges[edge].op
            && own == site
        {
            let note = Op::Assign { target: overlaps, value: or(read(program, overlaps), still_lives.clone()) };
            edit::append(program, edge, [note, Op::Assign { target: latest, value: read(program, target) }]);
        }
    }
    (read(program, latest), read(program, overlaps))
}

fn is_const(program: &Program, declaration: Option<DeclarationId>) -> bool {
    declaration.is_some_and(|id| program.declarations[id].is_const)
}

fn is_writable(program: &Program, site: SiteId) -> bool {
    let site = &program.sites[site];
    !matches!(site.storage, Storage::Static { read_only: true, .. }) && !is_const(program, site.declaration)
}

fn is_function(program: &Program, site: SiteId) -> bool {
    matches!(program.sites[site].storage, Storage::Static { size: 0, read_only: true, .. })
}
