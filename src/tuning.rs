//! The constants that trade one cost for another, each with what it trades. None can make a verdict wrong.

/// Effort is counted in steps, and this many take roughly a millisecond.
pub(crate) const MILLISECOND: u64 = 1000;

// The portfolio. The shares of the lanes are in `search/portfolio/choice.rs`.

/// With fewer edges, k-induction gets a larger share: such a program is more often hard for its invariants than for its
/// many states.
pub(crate) const SMALL_PROGRAM: usize = 500;
/// Above this many inlined edges, a lane with summaries joins the race. Lower, it takes effort from small programs.
pub(crate) const LARGE_INLINING: u64 = 5_000;
/// Above this many, it gets the largest share. Lower, programs suffer whose calls are mostly dead code.
pub(crate) const HUGE_INLINING: u64 = 1_000_000;
/// The steps of fuzzing between two chances to give way. More saves switches and delays the other lanes.
pub(crate) const FUZZING_SLICE: u64 = 20_000;
/// The slices that are tried once every other search has given up. More may find a failure, and delays UNKNOWN.
pub(crate) const LAST_SLICES: u32 = 4000;
/// For the abstract interpretation that seeds an engine which runs alone. More lets it finish on larger programs.
pub(crate) const INTERVALS_EFFORT: u64 = 5 * MILLISECOND;
/// How many times its share a lane gets once it has a proof. More ends the race sooner, unless the check is stuck.
pub(crate) const CHECK_PRIORITY: u64 = 64;
/// The same for BMC at a bound that no run exceeds. More delays the invariants that would prove a hard formula's program.
pub(crate) const LAST_ROUND_PRIORITY: u64 = 8;
/// The effort for which a lane gets either, with the same trade.
pub(crate) const LONGEST_HURRY: u64 = 20_000 * MILLISECOND;
/// For dropping needless conjuncts, beyond what the search took. More gives shorter proofs later.
pub(crate) const TRIMMING_EFFORT: u64 = 500 * MILLISECOND;
/// Explicit states at one node that are printed as an invariant. More gives stronger witnesses that nobody can read.
pub(crate) const MOST_PRINTED_STATES: usize = 200;
/// For a group of checks before it is split. More repeats less work, and lets a hard check hide the others for longer.
pub(crate) const FIRST_GROUP_EFFORT: u64 = 200 * MILLISECOND;
/// For the abstract interpretation that picks the easy checks. More lets it finish on larger programs.
pub(crate) const EASY_CHECKS_EFFORT: u64 = 3000 * MILLISECOND;
/// For the invariants of a witness whose proof has none. More finds them in larger programs, and delays a TRUE.
pub(crate) const WITNESS_EFFORT: u64 = 300 * MILLISECOND;
/// Slices of concrete runs that look for the assertions after a TRUE. More saves searches, and delays every TRUE.
pub(crate) const VACUITY_SLICES: u32 = 10;
/// The steps of each. More reaches assertions behind longer loops.
pub(crate) const VACUITY_SLICE_STEPS: u64 = 5_000;
/// Searches for the assertions that no run has reached. More settles more of them, and delays a TRUE.
pub(crate) const MOST_VACUITY_SEARCHES: usize = 6;
/// The effort of each lane in those searches, with the same trade.
pub(crate) const VACUITY_EFFORT: u64 = 50 * MILLISECOND;

// Fuzzing.

/// The steps of a run in the first tier, beyond those before its first input. More gives fewer and longer runs.
pub(crate) const FIRST_TIER_STEPS: u64 = 1 << 12;
/// How much longer the runs of each next tier are. More reaches long runs sooner, and wastes more on endless ones.
pub(crate) const TIER_GROWTH: u64 = 4;
/// More tiers reach longer runs, and leave each a smaller share.
pub(crate) const MOST_TIERS: usize = 12;
/// From this tier on, random cases take turns with the plain ones. Lower, more failures have inputs that are not plain.
pub(crate) const FIRST_LONG_TIER: usize = 4;
/// The effort of a tier whose runs are all cut off counts this many times. More favours short runs.
pub(crate) const FRUITLESS_WEIGHT: u64 = 8;
/// Fuzzing gets a larger share until it has spent this many times what it had at its last new edge. More finds more bugs
/// deep in large programs, and delays proofs.
pub(crate) const EXPLORING_PATIENCE: u64 = 4;
/// The effort of fuzzing after which the solver is asked for seeds. Less delays the programs that are decided soon.
pub(crate) const SEEDING_DELAY: u64 = 20 * MILLISECOND;
/// For the formula that seeds come from, and twice for its models. More gets past harder assumptions, and delays proofs.
pub(crate) const SEED_EFFORT: u64 = 200 * MILLISECOND;
/// The loops that get a seed.
pub(crate) const MOST_SEEDS: usize = 8;
/// The share of fuzzing is so many times larger while it waits for seeds.
pub(crate) const SEEDING_PRIORITY: u64 = 8;
/// What it costs to begin a run, in steps. Too little lets very short runs take more than their share.
pub(crate) const RUN_OVERHEAD: u64 = 100;
/// For making a failing run's inputs plain. More gives simpler inputs, and delays FALSE.
pub(crate) const SHRINKING_STEPS: u64 = 200_000;
/// The values that a case lists; its seed makes the rest. More can steer later inputs, and makes mutation slower.
pub(crate) const MOST_DRAWS: usize = 1024;
/// A run that reads more inputs is given up. More allows longer counterexamples, which hold them all in memory.
pub(crate) const MOST_ANSWERS: usize = 1 << 23;
/// The comparisons of one edge that are told apart. More gives finer feedback and a larger table.
pub(crate) const COMPARISONS_PER_EDGE: usize = 2;
/// The latest comparisons that a run remembers. More offers more operands to try, each less often.
pub(crate) const RECENT_COMPARISONS: usize = 8;

// BMC, path-wise execution, explicit values and IMPACT.

/// BMC looks for a bound that no run exceeds once its rounds have taken so much. More repeats more work on bounded loops.
pub(crate) const SHALLOW_EFFORT: u64 = 50 * MILLISECOND;
/// The bound that it then tries, the iterations that inputs may decide, and the effort. More delays shallow failures.
pub(crate) const DEEP_BOUND: u32 = 1024;
pub(crate) const DEEP_ITERATIONS: u32 = 64;
pub(crate) const LOOK_AHEAD_EFFORT: u64 = 600 * MILLISECOND;
/// A harder query ends the walk. More keeps its large share from the other lanes for longer.
pub(crate) const LONGEST_PATH_QUERY: u64 = 300 * MILLISECOND;
/// After this effort, the walk goes on only if at its pace it would end within [`LONGEST_WALK`].
pub(crate) const WALK_TRIAL: u64 = 200 * MILLISECOND;
/// More finishes more programs, and starves the other lanes on those that it does not.
pub(crate) const LONGEST_WALK: u64 = 20_000 * MILLISECOND;
/// With more forks that divide one path, the walk gives up at once. More helps only lopsided trees.
pub(crate) const MOST_OPEN_FORKS: usize = 40;
/// A place that can take more values after a block is left unknown. More is more precise, and multiplies the states.
pub(crate) const MOST_VALUES: usize = 300;
/// Values this far from zero are a sign that there are too many.
pub(crate) const FAR_VALUE: u128 = 1 << 12;
/// How many of those a place may take. More allows sets of large constants, and takes longer to give up.
pub(crate) const MOST_FAR_VALUES: usize = 6;
/// The latest vertices at a node that a forced covering is tried with. More saves expansions and costs queries.
pub(crate) const FORCED_COVERINGS: usize = 2;

// Running a program on each input.

/// The bits of input that may make a difference to a run. More proves more programs, and takes twice as long for each bit to give up.
pub(crate) const MOST_ENUMERATED_BITS: u32 = 20;
/// The steps of each run, with the same trade.
pub(crate) const LONGEST_ENUMERATED_RUN: u64 = 1 << 22;
/// All the runs, with the same trade.
pub(crate) const ENUMERATION_EFFORT: u64 = 3000 * MILLISECOND;
/// The steps of the interpreter that count as one unit of effort.
pub(crate) const STEPS_PER_EFFORT: u64 = 25;
/// The search through all states of threads gives up at so many, or when those that wait take so many bytes.
pub(crate) const MOST_STATES_OF_THREADS: usize = 8_000_000;
pub(crate) const LARGEST_FRONTIER: usize = 1 << 29;
/// The most threads from one spawn that an interleaving is tried with.
pub(crate) const MOST_INSTANCES_OF_THREADS: usize = 5;
/// The shared cells for which relies are guessed, and those of which pairs are related. More gives larger formulas.
pub(crate) const MOST_RELY_CELLS: usize = 32;
pub(crate) const MOST_PAIRED_CELLS: usize = 8;
/// The steps of the random runs that relies must survive. More leaves fewer for the solver to refute.
pub(crate) const RELY_SAMPLING_STEPS: u64 = 200_000;
/// The distinct changes of shared cells after which those runs end, with the same trade.
pub(crate) const MOST_SAMPLED_STEPS: usize = 1000;
/// The states from which relies are compared. More keeps more of them apart, and takes longer.
pub(crate) const MOST_PROBED_STATES: usize = 24;
/// For a short run that breaks a rely. More leaves fewer false relies to the proof, and delays it.
pub(crate) const RELY_REFUTATION_EFFORT: u64 = 150 * MILLISECOND;

// Abstract interpretation. Unless it says otherwise, each larger limit is more precise and slower.

/// The states at one loop head in each round. The kernel encodes the code that follows each of them by itself.
pub(crate) const MOST_CASES: [usize; 3] = [8, 24, 64];
/// The states that stay apart where paths meet, in the rounds that allow as many at a loop head.
pub(crate) const MOST_STATES_AT_A_MERGE: usize = 24;
/// The states for one outcome of a condition with several operators.
pub(crate) const MOST_OUTCOMES: usize = 8;
/// The indices of a store that the last round follows one by one.
pub(crate) const MOST_SPLIT_OFFSETS: i128 = 8;
/// The elements of an array for which states are kept apart by how many have been written.
pub(crate) const MOST_SPLIT_ELEMENTS: i128 = 16;
/// The turns of a loop that are joined before widening begins.
pub(crate) const TURNS_BEFORE_WIDENING: u32 = 2;
/// The turns that are widened to the program's constants. Later ones go to the bounds of their types.
pub(crate) const TURNS_WITH_THRESHOLDS: u32 = 12;
/// How often a state may grow before the round is given up.
pub(crate) const MOST_UPDATES: u32 = 120;
/// For checking states that have alarms, beyond what they took. More proves more, and delays the next round.
pub(crate) const ALARM_EFFORT: u64 = 100 * MILLISECOND;
/// The first slice has the globals that are read within so many calls of a violation.
pub(crate) const SLICE_DEPTH: u32 = 2;
/// The intervals of one set of values, and the objects of one pointer.
pub(crate) const MOST_RANGES: usize = 40;
/// A set of so many values is taken for an enumeration, and so many cells are listed one by one.
pub(crate) const FEW_VALUES: i128 = 32;
/// The values of an unknown of which functions are kept as tables.
pub(crate) const LARGEST_TABLE: i128 = 256;
/// The tables of a state, and likewise its exclusions and the results that it remembers.
pub(crate) const MOST_LINKS: usize = 24;
/// The unknowns of one form.
pub(crate) const MOST_TERMS: usize = 5;
/// Its coefficients. Larger ones could overflow.
pub(crate) const LARGEST_FACTOR: i128 = 1 << 31;
/// The inequalities that a join keeps.
pub(crate) const MOST_CONSTRAINTS: usize = 64;
/// The values of one pack whose differences a join bounds.
pub(crate) const MOST_PAIRED: usize = 16;
/// The bound on such a difference. A larger one is likely to be an accident.
pub(crate) const LARGEST_DIFFERENCE: i128 = 64;
/// How often ranges and inequalities narrow one another after a test.
pub(crate) const PROPAGATION_ROUNDS: usize = 4;
/// The unknowns that may pile up in straight code before the unused ones are dropped. Fewer means more such work.
pub(crate) const MOST_UNKNOWNS: usize = 400;
/// The live objects of one site.
pub(crate) const MOST_OBJECTS_OF_A_SITE: i128 = 8;
/// The cells of one object at constant offsets.
pub(crate) const MOST_CELLS: usize = 256;
/// Those that a static begins with in one region.
pub(crate) const MOST_INITIAL_CELLS: usize = 128;
/// Those at other offsets.
pub(crate) const MOST_MOVING_CELLS: usize = 6;
/// The segments of one object in one region.
pub(crate) const MOST_SEGMENTS: usize = 12;

// Shape analysis. Each larger limit is more precise and slower.

/// The objects of a shape that are in no tree, beyond one for each variable.
pub(crate) const MOST_SHAPE_ROOTS: usize = 6;
/// The cells of one object.
pub(crate) const MOST_SHAPE_CELLS: usize = 200;
/// The constants by which objects and shapes are kept apart.
pub(crate) const MOST_COLOURS: usize = 32;
/// The counters and the lengths of lists that may be kept exact.
pub(crate) const LARGEST_SHAPE_COUNT: i128 = 34;
/// The ranges of one cell.
pub(crate) const MOST_CELL_NUMBERS: usize = 6;

// Summaries.

/// A function with more edges and several calls is summarised at first. More needs fewer claims and gives larger
/// blocks.
pub(crate) const LARGEST_INLINED: u64 = 40;
/// Claims about one function, beyond its frames, before it is inlined. More may enumerate values in vain.
pub(crate) const MOST_CLAIMS: usize = 24;
/// Claims about one recursive function that may be under way at once. More allows stronger inductions, at exponential
/// cost.
pub(crate) const MOST_NESTED_CLAIMS: usize = 2;
/// For one search on a claim. More proves harder claims, and delays inlining.
pub(crate) const CLAIM_EFFORT: u64 = 1000 * MILLISECOND;
/// For running a trace that may be spurious. More finds long failing runs without inlining.
pub(crate) const TRIAL_STEPS: u64 = 100_000;

// Interpolation.

/// Models of one formula that are kept to disprove implications. More saves queries and costs evaluations.
pub(crate) const KEPT_MODELS: usize = 4;
/// The effort of refinement before a spurious path is first run on. Less finds deep failures sooner, and delays proofs.
pub(crate) const CONTINUATION_DELAY: u64 = 100 * MILLISECOND;
/// Such a run gets the effort so far, divided by this.
pub(crate) const CONTINUATION_DIVISOR: u64 = 8;
/// For the first guesses at invariants. More proves more at the first attempt, and delays plain refinement.
pub(crate) const LEAST_GUESSING_EFFORT: u64 = 250 * MILLISECOND;
/// Clauses at one position before a weakest precondition is tried. More gives more general interpolants, slowly.
pub(crate) const CLAUSES_BEFORE_FALLBACK: usize = 24;
/// Clauses at one position before the search gives up.
pub(crate) const MOST_CLAUSES: usize = 3000;
/// Earlier clauses that are tried on one cube. More makes labels cover one another sooner, and costs queries.
pub(crate) const MOST_REUSED_CLAUSES: usize = 4;
/// The subterms of a fact of a path. Larger ones say more and rarely hold on other paths.
pub(crate) const LARGEST_FACT: usize = 60;
/// The latest stores to a map that give facts. More gives more candidates to refute.
pub(crate) const MOST_STORES: usize = 8;
/// The latest conditions of a path that give facts, with the same trade.
pub(crate) const MOST_PATH_CONDITIONS: usize = 200;

// Guessing. Each larger limit offers more invariants, and makes every round of pruning slower.

/// The subterms of a condition that is taken as a candidate.
pub(crate) const LARGEST_CONDITION: usize = 120;
/// Such candidates at one node.
pub(crate) const MOST_CONDITIONS: usize = 300;
/// The tests on which cases are split.
pub(crate) const MOST_SPLITS: usize = 8;
/// The constants that bound one number.
pub(crate) const MOST_THRESHOLDS: usize = 10;
/// Numbers at a node that are ordered in pairs. Beyond that, only the program's own comparisons relate them.
pub(crate) const MOST_RELATED: usize = 14;
/// Variables at a node whose differences are bounded.
pub(crate) const MOST_SUBTRACTED: usize = 5;
/// The unknowns of an affine equation.
pub(crate) const MOST_AFFINE_UNKNOWNS: usize = 24;
/// The unknowns of a polynomial equation.
pub(crate) const MOST_POLYNOMIAL_UNKNOWNS: usize = 12;
/// Its degree.
pub(crate) const HIGHEST_DEGREE: usize = 6;
/// The monomials that are fitted to samples.
pub(crate) const MOST_FITTED_MONOMIALS: usize = 160;
/// Their coefficients. A larger one is likely to be an accident.
pub(crate) const LARGEST_COEFFICIENT: i128 = 1 << 20;
/// The samples beyond the monomials that an equation must fit. More gives fewer accidents and fewer equations.
pub(crate) const SPARE_SAMPLES: usize = 6;
/// The properties of a cell that are claimed of array segments.
pub(crate) const MOST_CELL_PROPERTIES: usize = 40;
/// The subterms of each.
pub(crate) const LARGEST_CELL_PROPERTY: usize = 60;
/// Its binders.
pub(crate) const MOST_BINDERS: usize = 3;
/// The ranges of indices for which one is tried, and all such candidates at a node.
pub(crate) const MOST_RANGES_OF_A_PROPERTY: usize = 150;
pub(crate) const MOST_CELL_CANDIDATES: usize = 300;
/// The candidates that lanes leave for one another at a location.
pub(crate) const MOST_SHARED_CANDIDATES: usize = 100;
/// Random inputs that a sampled run tries before it asks the solver. More saves queries.
pub(crate) const TRIES_AT_A_STEP: usize = 6;
/// The states that one run may leave at one node. More gives many samples that are alike.
pub(crate) const MOST_SAMPLES_OF_A_RUN: usize = 14;
/// The subterms of a program that Spacer gets. It rarely finishes on more.
pub(crate) const MOST_HORN_TERMS: usize = 6000;

// The solver. These change its speed and never an answer.

/// For a query before it is split by the values of an unknown. More spares splits that multiply the work.
pub(crate) const EFFORT_BEFORE_CUBES: u64 = 250 * MILLISECOND;
/// The values of such an unknown, and the operations that must use it. One is enough for a factor.
pub(crate) const MOST_CUBES: u128 = 33;
pub(crate) const FEWEST_USES_OF_A_SPLIT: u128 = 6;
/// For a query on so many bounded unknowns before their constraints are tabulated. Less makes tables for easy queries.
pub(crate) const EFFORT_BEFORE_TABLES: u64 = 60 * MILLISECOND;
pub(crate) const FEWEST_DOMAINS: usize = 6;
/// The values of an unknown whose constraints are tabulated, and the rows of one table. More gives more clauses.
pub(crate) const LARGEST_DOMAIN: i128 = 80;
pub(crate) const MOST_ROWS: usize = 1 << 16;
/// The subterms of a query that goes to Z3's integers. More costs a translation that rarely pays.
pub(crate) const MOST_INTEGER_TERMS: usize = 30_000;
/// Rounds in which algebra finds nothing before all equations get circuits. More avoids circuits and costs rounds.
pub(crate) const PATIENT_ROUNDS: u32 = 2;
/// A larger query is given up. The SAT solver takes about 600 bytes for each gate.
pub(crate) const MOST_GATES: usize = 3_000_000;
/// A product or quotient of no more bits gets its circuit at once. More saves rounds and costs gates.
pub(crate) const NARROW_BITS: u8 = 12;
/// The branches in which linear arithmetic seeks integers for one model. More finds more lemmas, and delays the circuits.
pub(crate) const MOST_BRANCHES: u32 = 400;
/// Unknowns of more than one bit in a query that is bisected. The boxes grow exponentially with them.
pub(crate) const MOST_BISECTED_UNKNOWNS: usize = 10;
/// The products, and the quotients, that lemmas put in order. More proves more, and slows each round.
pub(crate) const MOST_ORDERED_PRODUCTS: usize = 8;
/// A formula with fewer small alternatives is not swept. Fewer costs small queries where one would do.
pub(crate) const FEWEST_SWEPT_PARTS: usize = 48;
/// The subterms of each. More refutes more of them, and each attempt costs more.
pub(crate) const LARGEST_SWEPT_PART: usize = 40;
/// The rewrite rules that are derived from equations. More proves more equations, slowly.
pub(crate) const MOST_RULES: usize = 40;
/// The monomials of two rules that are combined, with the same trade.
pub(crate) const LONGEST_PAIR: usize = 60;
/// For one round of algebra. More proves more equations, and delays the circuits.
pub(crate) const ALGEBRA_EFFORT: u64 = 40 * MILLISECOND;

// The encoding. Stored certificates are about the formulas that these give, so a change may make them fail their
// check.

/// The latest literals of a guard that a new one is compared with. More prunes more paths and slows each test.
pub(crate) const REMEMBERED_LITERALS: usize = 24;
/// The latest joins that a test may undo. More keeps more pointers constant and slows each test.
pub(crate) const MOST_JOINS: usize = 6;
/// The objects that an integer is computed from and that are tried as its target. More proves more, with larger
/// formulas.
pub(crate) const MOST_TARGET_OBJECTS: usize = 4;
/// The choices between objects that a load follows to find constant tables. More finds more, and slows each load.
pub(crate) const MOST_TABLE_CHOICES: u32 = 128;
/// The stores at constant indices from which a read is a tree. Fewer gives invariants about bits in place of indices.
pub(crate) const FEWEST_TABLE_ENTRIES: usize = 96;
/// What an iteration or a call costs of a bound if the inputs decide it; otherwise it costs 1. More favours constant
/// loops.
pub(crate) const SYMBOLIC_STEP: u32 = 8;
/// The bound on each loop and each descent of a single path. More follows longer paths, and endless ones for longer.
pub(crate) const PATH_BOUND: u32 = 2048;
/// The values of one binder in a query, and the instances of one invariant. More proves more, with larger formulas.
pub(crate) const MOST_VALUES_OF_A_BINDER: usize = 13;
pub(crate) const MOST_INSTANCES: usize = 36;
/// The written cells that get a case of their own in a goal with products, with the same trade.
pub(crate) const MOST_CASES_OF_A_GOAL: usize = 3;

// Termination.

/// The effort for each search in the first round.
pub(crate) const FIRST_TERMINATION_EFFORT: u64 = 12 * MILLISECOND;
/// How many ranks are tried for each loop in one round.
pub(crate) const RANKS_PER_ROUND: usize = 12;
pub(crate) const MOST_QUANTITIES: usize = 24;
pub(crate) const MOST_COMPONENTS: usize = 5;
/// The runs on small random inputs in each round, their length, and the examples that each loop keeps of any run.
pub(crate) const RANDOM_RUNS: usize = 24;
pub(crate) const RANDOM_RUN_STEPS: u64 = 4_000;
pub(crate) const EXAMPLES_PER_RUN: usize = 12;
