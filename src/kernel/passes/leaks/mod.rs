//! Heap blocks that are never freed, or that are lost.
//!
//! A ghost variable counts the live blocks. `valid-memcleanup` requires it to be 0 whenever the program ends.
//!
//! A formula cannot say that a block is unreachable, so `valid-memtrack` is proved through a stronger property. A state
//! is *suspect* if some block has strayed from the variable that first received it, and a block other than the entry
//! function's result and arguments is live.
//!
//! **Claim.** If no run reaches a `Violation` edge of this pass, no run loses a block.
//!
//! **Argument.** Suppose that a run loses one.
//!
//! 1. The block has strayed by then (`anchors.rs`), and the flag that says so is never cleared. Nothing can free or
//!    return the block any more, so every later state is suspect, however the run goes on.
//! 2. For some further inputs, the run ends or passes the trapping heads infinitely often (`loops.rs`), and fails no
//!    assumption that another input would pass (`assumptions.rs`).
//! 3. A run ends at a halt, a violation or a failed assumption, and each of those is preceded by a check for a suspect
//!    state. One that ends at an unsupported edge rules out TRUE in any case. Each trapping head counts the suspect
//!    iterations and checks at the powers of two, so an endless run comes to a check too.
//!
//! The converse does not hold, since a suspect state may have lost nothing. At a `Violation` edge the interpreter
//! searches the heap for a lost block, and goes on if there is none.
//!
//! With a [`Program::leak_filter`], "block" means one of that site throughout. Others may set the flag too, which only makes
//! more states suspect.
//!
//! **Assumptions.** The program does not recover a lost block by guessing its address or by reading dead memory. This
//! pass runs last, so that it sees every edge that can end a run.

mod anchors;
mod assumptions;
pub(super) mod loops;

use super::edit::{self, ghost};
use super::{Fault, Faults, Guard, add_check};
use crate::kernel::program::build::{self, and, binary, cast, differs, equals, literal, read, unary};
use crate::kernel::program::{BinaryOp, Expr, LocId, Op, Program, SiteId, Storage, Ty, UnaryOp, Variable};
use crate::task::{Label, Property};

const COUNT: Ty = Ty::Int { bits: 64, signed: false };
const SITE: Ty = build::unsigned(32);
/// A loop that has an exit is checked only after this many suspect iterations, so that a short loop that moves blocks
/// around can still be proved by unrolling it.
const PATIENCE: i128 = 1 << 16;

/// If `by_site`, the checks are about one site, which [`with_leaks_of`] chooses.
pub(super) fn instrument(program: &mut Program, property: &Property, by_site: bool, faults: &mut Faults) {
    let (tracks, cleans_up) = (property.forbids(Label::ValidMemtrack), property.forbids(Label::ValidMemcleanup));
    let Some(first) = program.sites.position(|site| site.storage == Storage::Heap).filter(|_| tracks || cleans_up)
    else {
        return;
    };
    if by_site {
        program.leak_filter = Some((ghost(program, "leak_site", SITE, None), first));
        choose_site(program, first);
    }
    let may_waive_free = program.waivers.iter().any(|waiver| waiver.label == Label::ValidFree);
    let live_blocks = count_live_blocks(program, property.forbids(Label::ValidFree) && !may_waive_free);
    let holds_memory = differs(&live_blocks, 0);
    if tracks {
        let anchors = anchors::find(program);
        let has_strayed = ghost(program, "has_strayed", Ty::BOOL, None);
        let is_suspect = and(
            and(read(program, has_strayed), holds_memory.clone()),
            build::not(only_result_lives(program, &live_blocks)),
        );
        check_suspect_states(program, &is_suspect, faults);
        anchors.watch(program, has_strayed);
    }
    for edge in program.edges.indices().filter(|_| cleans_up) {
        if let Op::Halt(_) = program.edges[edge].op {
            let guard = Guard { label: Label::ValidMemcleanup, fails: holds_memory.clone(), fault: Fault::Leak };
            add_check(program, program.edges[edge].from, guard, faults);
        }
    }
}

/// Makes the checks of a program with a filter those for the blocks of this site.
pub(crate) fn with_leaks_of(mut program: Program, site: SiteId) -> Program {
    choose_site(&mut program, site);
    program
}

fn choose_site(program: &mut Program, site: SiteId) {
    let Some((target, chosen)) = &mut program.leak_filter else { return };
    *chosen = site;
    for edge in program.edges.iter_mut().filter(|edge| edge.op.targets() == [*target]) {
        edge.op = Op::Assign { target: *target, value: literal(SITE, site.raw().into()) };
    }
}

/// That the condition holds, and that the pointer leads to a block that counts.
fn if_counted(program: &Program, condition: Expr, pointer: &Expr) -> Expr {
    let Some((filter, _)) = program.leak_filter else { return condition };
    and(condition, binary(BinaryOp::Equal, unary(SITE, UnaryOp::ObjectSite, pointer), read(program, filter)))
}

fn is_live_block(program: &Program, pointer: &Expr) -> Expr {
    if_counted(program, unary(Ty::BOOL, UnaryOp::IsHeapBlock, pointer), pointer)
}

/// Whether the only live blocks are what the entry function has returned, and those that its harness holds. Each static
/// of a harness is given a block of its own, once.
fn only_result_lives(program: &Program, live_blocks: &Expr) -> Expr {
    let calls = program.edges.iter().filter(|edge| program.locations[edge.from].function == program.start);
    let results = calls.filter(|edge| matches!(edge.op, Op::Call(_))).flat_map(|edge| edge.op.targets());
    let held = results
        .filter(|&&result| program.variables[result].ty == Ty::Pointer && program.variables[result].function.is_none());
    let harness = program.entry_harness().map(|(file, _)| file);
    let is_harnesses = |own: &Variable| {
        own.function.is_none() && own.declaration.is_some_and(|id| Some(program.declarations[id].span.file) == harness)
    };
    let statics = program.variables.iter_enumerated().filter(|(_, own)| own.ty == Ty::Pointer && is_harnesses(own));
    let statics: Vec<_> = statics.map(|(id, _)| read(program, id)).collect();
    let is_new_block = held.map(|&result| {
        let result = read(program, result);
        statics
            .iter()
            .map(|other| build::not(build::same_object(&result, other)))
            .fold(is_live_block(program, &result), and)
    });
    let returned = is_new_block.fold(literal(Ty::BOOL, 0), build::or);
    if statics.is_empty() {
        return and(returned, equals(live_blocks, 1));
    }
    let counts = statics.iter().map(|pointer| cast(COUNT, is_live_block(program, pointer)));
    binary(
        BinaryOp::Equal,
        live_blocks,
        counts.fold(cast(COUNT, returned), |sum, count| binary(BinaryOp::Add, sum, count)),
    )
}

/// With `are_frees_valid`, an earlier check has shown that each freed pointer is null or a live block.
fn count_live_blocks(program: &mut Program, are_frees_valid: bool) -> Expr {
    let target = ghost(program, "live_blocks", COUNT, None);
    let count = read(program, target);
    program.live_blocks = Some(target);
    for edge in program.edges.indices() {
        let value = match &program.edges[edge].op {
            Op::Allocate { site, .. } if program.sites[*site].storage == Storage::Heap => {
                let is_chosen = |(filter, _)| cast(COUNT, equals(&read(program, filter), site.raw().into()));
                binary(BinaryOp::Add, &count, program.leak_filter.map_or(literal(COUNT, 1), is_chosen))
            }
            Op::Free { pointer } => {
                let frees =
                    if are_frees_valid { differs(pointer, 0) } else { unary(Ty::BOOL, UnaryOp::IsHeapBlock, pointer) };
                binary(BinaryOp::Subtract, &count, cast(COUNT, if_counted(program, frees, pointer)))
            }
            _ => continue,
        };
        edit::insert(program, program.edges[edge].from, Op::Assign { target, value });
    }
    count
}

fn check_suspect_states(program: &mut Program, is_suspect: &Expr, faults: &mut Faults) {
    let target = ghost(program, "suspect_iterations", COUNT, None);
    let (iterations, one) = (read(program, target), literal(COUNT, 1));
    // The check is due only at powers of two, so that the interpreter searches the heap rarely in a long run.
    let is_due = equals(&binary(BinaryOp::And, &iterations, binary(BinaryOp::Subtract, &iterations, &one)), 0);
    let (heads, mut passable) = (loops::trapping_heads(program), assumptions::passable(program));
    for edge in program.edges.indices() {
        let location = program.edges[edge].from;
        let is_lost = match &program.edges[edge].op {
            Op::Halt(_) | Op::Violation(_) => is_suspect.clone(),
            Op::Assume { condition, holds } if program.locations[location].outgoing.len() == 1 => {
                let is_passable = passable.remove(&location).unwrap_or_else(|| literal(Ty::BOOL, 0));
                and(and(equals(condition, (!holds).into()), build::not(is_passable)), is_suspect.clone())
            }
            _ => continue,
        };
        add_leak_check(program, location, is_lost, faults);
    }
    for (head, has_way_out) in heads {
        let is_long = binary(BinaryOp::GreaterOrEqual, &iterations, literal(COUNT, PATIENCE));
        let value = binary(BinaryOp::Add, &iterations, cast(COUNT, is_suspect.clone()));
        let counted = edit::insert(program, head, Op::Assign { target, value });
        let is_time = if has_way_out { and(is_long, is_due.clone()) } else { is_due.clone() };
        add_leak_check(program, counted, and(is_suspect.clone(), is_time), faults);
    }
}

/// Unlike other violations, this edge leads back into the program, for the runs that have lost nothing.
fn add_leak_check(program: &mut Program, location: LocId, may_be_lost: Expr, faults: &mut Faults) {
    let origin = edit::plain_origin(program, location);
    let (rest, suspect) = edit::branch(program, location, may_be_lost);
    let error = program.add_location(program.locations[location].function);
    faults.insert(program.add_edge(suspect, error, Op::Violation(Label::ValidMemtrack), origin.clone()), Fault::Loss);
    program.add_edge(error, rest, Op::Skip, origin);
}
