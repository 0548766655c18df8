//! Where another thread may take over, by Lipton's reduction (1975), and the checks for data races.
//!
//! A yield follows each spawn and each access that may conflict with another thread's, which includes letting go of a
//! lock. Taking a lock needs none, since it can always be put off past the steps of other threads.
//!
//! **Claim.** If some interleaving comes to a violation, then so does one that changes threads only at yields.
//!
//! **Argument.** Between two yields, all steps of a thread but the last commute with later steps of other threads. So
//! they can be moved next to that last step. Steps that no yield follows are seen by no other thread, and can be left
//! out, unless they lead to the violation; they are then moved to the end.
//!
//! A deadlock needs threads to stop between two locks, so with that check taking a lock gets a yield too.
//!
//! Two accesses race if one thread makes the second while another has done nothing since the first.

use crate::kernel::facts::threads::{Access, Contention, Context, Sharing, ends_the_run};
use crate::kernel::passes::edit;
use crate::kernel::program::build::{self, read};
use crate::kernel::program::{Choice, EdgeId, LocId, Mark, Op, Program, Section, ThreadOp, Ty, UnaryOp};
use crate::task::{Label, Property};

struct Yields<'a> {
    sharing: Sharing,
    property: &'a Property,
    has_races: bool,
}

pub(crate) fn instrument(program: &mut Program, property: &Property) {
    let mut yields = Yields { sharing: Sharing::of(program), property, has_races: false };
    // All is judged before anything is changed, since the facts know nothing of new variables and locations.
    let plans: Vec<_> = program.locations.indices().filter_map(|location| yields.plan(program, location)).collect();
    plans.into_iter().for_each(|plan| yields.carry_out(program, plan));
    if yields.has_races && !property.forbids(Label::NoDataRace) {
        program
            .assumptions
            .push("accesses that race are sequentially consistent, and each is made whole, in gcc's order".into());
    }
}

/// What the edges from one location need.
struct Plan {
    edge: EdgeId,
    /// For each load, in the order of evaluation.
    loads: Vec<Contention>,
    own: Vec<Contention>,
    is_weak: bool,
}

impl Yields<'_> {
    fn plan(&self, program: &Program, location: LocId) -> Option<Plan> {
        let ((edge, own), contexts) = (program.outgoing(location).next()?, self.sharing.contexts.at(location));
        let is_in = |section, context: &Context| context.sections.last() == Some(&section);
        let is_acquiring = contexts.iter().all(|context| is_in(Section::Acquiring, context));
        let judge = |access: Access| match self.sharing.contention(location, &access) {
            Contention::Atomic if is_acquiring && !self.property.forbids(Label::NoDeadlock) => Contention::None,
            contention => contention,
        };
        let mut loads = Vec::new();
        for expr in own.op.expressions() {
            expr.walk(&mut |part| loads.extend(Access::of_load(program, part).map(judge)));
        }
        let is_unseen = matches!(own.op, Op::Release { .. }) && ends_the_run(program, own.to);
        let own = Access::of_op(program, &own.op).into_iter().filter(|_| !is_unseen).map(judge).collect();
        Some(Plan {
            edge,
            loads,
            own,
            is_weak: contexts.iter().any(|context| context.sections.contains(&Section::Weak)),
        })
    }

    fn carry_out(&mut self, program: &mut Program, Plan { edge, loads, own, is_weak }: Plan) {
        let is_contended = loads.iter().chain(&own).any(|&contention| contention > Contention::None);
        if is_weak && is_contended {
            doubt_order(program, program.edges[edge].from);
        }
        let mut needs_yield = own.iter().any(|&contention| contention > Contention::None);
        match &program.edges[edge].op {
            Op::Thread(ThreadOp::Await { .. }) => needs_yield = is_contended,
            op => {
                needs_yield |= matches!(op, Op::Call(call) if call.is_spawn);
                self.separate_loads(program, edge, loads);
            }
        }
        let op = program.edges[edge].op.clone();
        for (access, contention) in Access::of_op(program, &op).into_iter().zip(own) {
            if !matches!(op, Op::Release { .. }) {
                self.announce(program, program.edges[edge].from, access, contention);
            }
        }
        if needs_yield {
            edit::append(program, edge, [Op::Thread(ThreadOp::Yield)]);
        }
    }

    /// Gives each contended load an edge of its own.
    fn separate_loads(&mut self, program: &mut Program, edge: EdgeId, loads: Vec<Contention>) {
        if loads.iter().all(|&contention| contention == Contention::None) {
            return;
        }
        let (mut op, mut loads) = (program.edges[edge].op.clone(), loads.into_iter());
        let function = program.locations[program.edges[edge].from].function;
        for expr in op.expressions_mut() {
            expr.rewrite(&mut |part| {
                let Some((access, contention)) =
                    Access::of_load(program, part).and_then(|access| Some((access, loads.next()?)))
                else {
                    return;
                };
                if contention > Contention::None {
                    self.announce(program, program.edges[edge].from, access, contention);
                    let target = program.add_temporary(part.ty, Some(function));
                    let value = std::mem::replace(part, read(program, target));
                    let loaded = edit::insert(program, program.edges[edge].from, Op::Assign { target, value });
                    edit::insert(program, loaded, Op::Thread(ThreadOp::Yield));
                }
            });
        }
        edit::replace(program, edge, op);
    }

    fn announce(&mut self, program: &mut Program, location: LocId, access: Access, contention: Contention) {
        self.has_races |= contention == Contention::Racy;
        if contention < Contention::Racy || !self.property.forbids(Label::NoDataRace) {
            return;
        }
        let Access { address, size, is_write } = access;
        let size = size.unwrap_or_else(|| build::unary(build::size_type(program), UnaryOp::ObjectSize, &address));
        let (origin, races) = (
            edit::plain_origin(program, location),
            program.add_temporary(Ty::BOOL, Some(program.locations[location].function)),
        );
        let announced =
            edit::insert(program, location, Op::Thread(ThreadOp::Access { address, size, is_write, races }));
        let (rest, racing) = edit::branch(program, announced, read(program, races));
        program.add_edge(racing, rest, Op::Mark(Mark::Fault(Label::NoDataRace, None)), origin);
    }
}

/// Interleaving leaves out some of what a weak order allows, so no proof may get past here, while a failing run may.
fn doubt_order(program: &mut Program, location: LocId) {
    let what = "an atomic access that is not sequentially consistent, and that another thread may contend with,";
    let (origin, function) = (edit::plain_origin(program, location), program.locations[location].function);
    let target = program.add_temporary(Ty::BOOL, Some(function));
    let chosen = edit::insert(program, location, Op::Havoc { target, choice: Choice::Interference(what.into()) });
    let matters = read(program, target);
    let ((_, taken), end) = (edit::branch(program, chosen, matters), program.add_location(function));
    program.add_edge(taken, end, Op::Unsupported(what.into()), origin);
}
