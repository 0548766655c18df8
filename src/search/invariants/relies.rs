//! Guesses at what threads rely on of each other, as templates over the shared cells that a few random runs keep to.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::kernel::exec::{Interpreter, Observer, Oracle, Request, State, Threads, Value};
use crate::kernel::facts::Order;
use crate::kernel::facts::threads::Targets;
use crate::kernel::logic::Meter;
use crate::kernel::passes::threads::{Cell, Comparison, Operand, Rely, shared_cells};
use crate::kernel::program::build::{from_bits, literal};
use crate::kernel::program::{EdgeId, ExprKind, Op, Program, SiteId, Storage, ThreadOp, Ty, scalar};
use crate::task::Stop;
use crate::tuning::{
    MOST_PAIRED_CELLS, MOST_PROBED_STATES, MOST_RELY_CELLS, MOST_SAMPLED_STEPS, RANDOM_RUN_STEPS, RELY_SAMPLING_STEPS,
    RUN_OVERHEAD, STEPS_PER_EFFORT,
};

/// The program with every loop that counts to a large constant cut short. What its threads break, the real ones
/// probably do too, but much later.
pub(crate) fn small_scope(program: &Program) -> Program {
    let (mut small, order) = (program.clone(), Order::of(program));
    let heads = program.locations.indices().filter(|&head| order.latch(head).is_some()).collect_vec();
    for edge in &mut small.edges {
        let Op::Assume { condition, .. } = &mut edge.op else { continue };
        let leaves = |&head| {
            order.is_in_loop(edge.from, head)
                && program.outgoing(edge.from).any(|(_, own)| !order.is_in_loop(own.to, head))
        };
        if let ExprKind::Binary(_, counter, bound) = &mut condition.kind
            && matches!(counter.kind, ExprKind::Var(_))
            && bound.integer().is_some_and(|bound| (16..1 << 30).contains(&bound))
            && heads.iter().any(leaves)
        {
            **bound = literal(bound.ty, 2);
        }
    }
    small
}

/// The relies that nothing has broken so far, each with the probes that it forbids.
pub(crate) struct Guesses(Vec<(Rely, FixedBitSet)>);

impl Guesses {
    /// A few that together forbid as much as all do. Each one costs at every yield of the proof.
    pub fn strongest(&self) -> Vec<Rely> {
        let (mut chosen, mut covered) = (Vec::new(), FixedBitSet::new());
        loop {
            let gains = self.0.iter().rev().map(|own| (own.1.difference_count(&covered), own));
            let Some((1.., (rely, forbidden))) = gains.max_by_key(|own| own.0) else { return chosen };
            chosen.push(rely.clone());
            covered.union_with(forbidden);
        }
    }

    pub fn discard(&mut self, rely: &Rely) {
        self.0.retain(|own| own.0 != *rely);
    }
}

pub(crate) fn guess(program: &Program, meter: &Meter) -> Result<Guesses, Stop> {
    let (locks, data) = locks_and_data(program);
    let cells = locks.iter().chain(&data).copied().collect_vec();
    if data.is_empty() || cells.len() > MOST_RELY_CELLS {
        return Err(Stop::Exhausted);
    }
    let steps = sample(program, &cells, meter)?;
    let keeps = |rely: &Rely| steps.iter().all(|step| step.keeps(rely));
    let mut relies = Vec::new();
    let mut offer = |rely: Rely| {
        let is_kept = keeps(&rely);
        relies.extend(is_kept.then_some(rely));
        is_kept
    };
    let (zero, mut guards) = (Operand::Number(0), BTreeMap::<Cell, Vec<Cell>>::new());
    for (&lock, &cell) in locks.iter().cartesian_product(&cells) {
        let is_used = |step: &Step| step.before[&cell] != step.after[&cell] && step.held.contains(&lock);
        if (cell == lock || steps.iter().any(is_used) || cell.site == lock.site) && offer(Rely::Guarded { cell, lock })
        {
            guards.entry(cell).or_default().push(lock);
        }
    }
    let mut facts = Vec::new();
    for &cell in &data {
        offer(Rely::Rising(cell));
        offer(Rely::Falling(cell));
        let (first, half) = (Operand::Number(initial(program, cell)), Operand::Number(1 << (8 * cell.size - 2)));
        facts.extend(
            [zero, first]
                .into_iter()
                .dedup()
                .flat_map(|own| [Comparison::Equal(cell, own), Comparison::AtLeast(cell, own)])
                .map(|fact| (cell, fact)),
        );
        facts.extend(
            [
                Comparison::NotEqual(cell, zero),
                Comparison::AtMost(cell, Operand::Number(1)),
                Comparison::AtMost(cell, half),
            ]
            .map(|fact| (cell, fact)),
        );
    }
    let pairs = data.iter().copied().array_combinations().filter(|_| data.len() <= MOST_PAIRED_CELLS).collect_vec();
    for &[left, right] in pairs.iter().filter(|[left, right]| left.size == right.size) {
        let relations = [Comparison::Equal, Comparison::AtLeast, Comparison::AtMost];
        facts.extend(relations.map(|relation| (left, relation(left, Operand::Cell(right)))));
    }
    // A fact that is stable by itself may yet be broken in a state that no run has shown, and then hold under a lock.
    for (cell, fact) in facts {
        offer(Rely::Stable(vec![vec![fact]]));
        for &lock in guards.get(&cell).into_iter().flatten() {
            offer(Rely::Stable(vec![vec![Comparison::NotEqual(lock, zero), fact]]));
        }
    }
    for pair in pairs {
        let [left, right] = pair.map(|cell| [Comparison::Equal(cell, zero), Comparison::NotEqual(cell, zero)]);
        offer(Rely::Stable(vec![vec![left[1]], vec![right[1]]]));
        for (left, right) in left.into_iter().cartesian_product(right) {
            offer(Rely::Stable(vec![vec![left, right]]));
        }
    }
    let probes = probes(&steps, &guards);
    meter.charge(((steps.len() + probes.len()) * relies.len() / 4) as u64)?;
    tracing::debug!(cells = cells.len(), steps = steps.len(), relies = relies.len(), "guessed");
    let forbidden = |rely: &Rely| {
        let cells = rely.cells();
        probes.iter().positions(|(cell, probe)| cells.contains(cell) && !probe.keeps(rely)).collect()
    };
    Ok(Guesses(relies.iter().map(|rely| (rely.clone(), forbidden(rely))).collect()))
}

/// Made-up steps that change one cell of a state that runs have shown. Each holds all locks, or all but one.
fn probes(steps: &Steps, guards: &BTreeMap<Cell, Vec<Cell>>) -> Vec<(Cell, Step)> {
    let signs = |state: &&BTreeMap<Cell, u128>| state.values().map(|&bits| bits.min(2)).collect_vec();
    let states = steps.iter().flat_map(|step| [&step.before, &step.after]).unique_by(signs).take(MOST_PROBED_STATES);
    let mut probes = Vec::new();
    for (before, cell) in states.flat_map(|state| state.keys().map(move |&cell| (state, cell))) {
        let (own, greatest) = (scalar::number(before[&cell], cell.ty()), (1 << (8 * cell.size - 1)) - 1);
        let missing = guards.get(&cell).into_iter().flatten().map(Some).chain([None]);
        for (missing, value) in missing.cartesian_product([0, 1, -1, own + 1, own - 1, greatest]) {
            let (mut after, held) = (before.clone(), guards.values().flatten().filter(|&lock| Some(lock) != missing));
            after.insert(cell, scalar::truncate(value as u128, 8 * cell.size));
            probes.push((cell, Step { before: before.clone(), after, held: held.copied().collect() }));
        }
    }
    probes
}

/// The shared cells at which locks begin, and the program's other shared cells.
fn locks_and_data(program: &Program) -> (Vec<Cell>, Vec<Cell>) {
    let (targets, mut locks) = (Targets::of(program), FxHashSet::default());
    for edge in &program.edges {
        let Op::Thread(ThreadOp::Lock { address, .. }) = &edge.op else { continue };
        for (site, bytes) in targets.touched(address, Some(4)) {
            let Storage::Static { size, .. } = program.sites[site].storage else { continue };
            locks.extend(bytes.within(size).take(MOST_RELY_CELLS).map(|(offset, _)| (site.raw(), offset)));
        }
    }
    let is_own = |cell: &Cell| {
        let site = &program.sites[SiteId::from_raw(cell.site)];
        // The second word of a mutex counts how often its holder has locked it again.
        site.declaration.is_some() && !locks.contains(&(cell.site, cell.offset.wrapping_sub(4)))
    };
    shared_cells(program).into_iter().filter(is_own).partition(|cell| locks.contains(&(cell.site, cell.offset)))
}

fn initial(program: &Program, cell: Cell) -> i64 {
    let Storage::Static { bytes, .. } = &program.sites[SiteId::from_raw(cell.site)].storage else { return 0 };
    let own = bytes.iter().skip(cell.offset as usize).take(cell.size.into());
    scalar::number(own.rfold(0, |high, &byte| high << 8 | u128::from(byte)), cell.ty()) as i64
}

/// What one thread did between two choices of the scheduler.
#[derive(PartialEq, Eq, Hash)]
struct Step {
    before: BTreeMap<Cell, u128>,
    after: BTreeMap<Cell, u128>,
    held: BTreeSet<Cell>,
}

type Steps = IndexSet<Step, FxBuildHasher>;

impl Step {
    fn keeps(&self, rely: &Rely) -> bool {
        let [before, after] =
            [&self.before, &self.after].map(|values| move |cell: Cell| from_bits(cell.ty(), values[&cell]));
        rely.allows(&before, &after, &|lock| literal(Ty::BOOL, self.held.contains(&lock).into())).integer() != Some(0)
    }
}

fn sample(program: &Program, cells: &[Cell], meter: &Meter) -> Result<Steps, Stop> {
    let (mut interpreter, mut steps) = (Interpreter::new(program), Steps::default());
    let mut spent = 0;
    for seed in 0.. {
        if spent > RELY_SAMPLING_STEPS || steps.len() > MOST_SAMPLED_STEPS {
            break;
        }
        let (before, holds, held) = Default::default();
        let mut sampler = Sampler { program, cells, before, holds, held, steps: &mut steps };
        let outcome = interpreter.run(&mut Dice(Rng::with_seed(seed)), &mut sampler, RANDOM_RUN_STEPS, meter.cancel);
        spent += outcome.steps + RUN_OVERHEAD;
        meter.charge(4 * outcome.steps / STEPS_PER_EFFORT)?;
    }
    Ok(steps)
}

struct Sampler<'a> {
    program: &'a Program,
    cells: &'a [Cell],
    /// `None` until a thread has been spawned.
    before: Option<BTreeMap<Cell, u128>>,
    /// The locks of each thread, and those that the running one has held during its step.
    holds: FxHashMap<u64, BTreeSet<Cell>>,
    held: BTreeSet<Cell>,
    steps: &'a mut Steps,
}

impl Observer for Sampler<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        let Op::Thread(op @ (ThreadOp::Lock { address, .. } | ThreadOp::Unlock { address })) =
            &self.program.edges[edge].op
        else {
            return;
        };
        let is_lock = |cell: &&Cell| state.peek(&cell.address(self.program.machine)) == state.peek(address);
        let (Some(&lock), holds) =
            (self.cells.iter().find(is_lock), self.holds.entry(state.threads().current()).or_default())
        else {
            return;
        };
        if matches!(op, ThreadOp::Lock { .. }) {
            holds.insert(lock)
        } else {
            holds.remove(&lock)
        };
        self.held.insert(lock);
    }

    fn scheduled(&mut self, state: &State) {
        let value = |&cell: &Cell| Some((cell, state.peek(&cell.load(self.program.machine))?.bits));
        let after: Option<BTreeMap<_, _>> = self.cells.iter().map(value).collect();
        let holds = self.holds.get(&state.threads().current()).cloned().unwrap_or_default();
        let (before, held) =
            (std::mem::replace(&mut self.before, after.clone()), std::mem::replace(&mut self.held, holds));
        if let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after) {
            self.steps.insert(Step { before, after, held });
        }
    }
}

/// Mostly small numbers, and any thread.
struct Dice(Rng);

impl Oracle for Dice {
    fn answer(&mut self, _: Request) -> Option<u128> {
        Some(if self.0.u8(..4) == 0 { self.0.u128(..) | 1 } else { self.0.i128(-1..4) as u128 })
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        // When the first thread returns, the others have no more chance to show anything.
        let position = self.0.usize(..threads.count());
        Some(if threads.numbers().nth(position) == Some(1) { self.0.usize(..threads.count()) } else { position })
    }
}
