// Each tree has a million leaves, so it can be proved only through summaries.
// mc --entry frame --algo auto => TRUE
//   function summaries
// mc --entry frame --algo predicate => TRUE
//   function summaries
// mc --entry frame --algo impact => TRUE
//   function summaries
// mc --entry frame --algo trace-abstraction => TRUE
//   function summaries
// mc --entry frame_of_a_loop --algo predicate => TRUE
//   function summaries
// mc --entry frame_of_a_loop --algo impact => TRUE
//   function summaries
// mc --entry frame_of_a_loop --algo trace-abstraction => TRUE
//   function summaries
// mc --entry precondition --algo predicate => TRUE
//   function summaries
// mc --entry precondition --algo impact => TRUE
//   function summaries
// mc --entry precondition --algo trace-abstraction => TRUE
//   function summaries
// mc --entry sum --algo predicate => TRUE
//   function summaries
// mc --entry sum --algo impact => TRUE
//   function summaries
// mc --entry sum --algo trace-abstraction => TRUE
//   function summaries
// mc --entry bound --algo predicate => TRUE
//   function summaries
// mc --entry bound --algo impact => TRUE
//   function summaries
// mc --entry bound --algo trace-abstraction => TRUE
//   function summaries
// mc --entry cell --algo impact => TRUE
//   function summaries
// mc --entry recursion --algo impact => TRUE
// mc --entry wrong_frame --algo impact => FALSE(assertion)
// mc --entry wrong_frame --algo predicate => FALSE(assertion)
// mc --entry wrong_frame --algo trace-abstraction => FALSE(assertion)
// mc --entry wrong_precondition --algo impact => FALSE(assertion)
#include <assert.h>
#include <mc.h>

#define LEVEL(name, upper, lower) static void name##upper(void) { name##lower(); name##lower(); }
#define LEVELS(name) \
  LEVEL(name, 1, 0) LEVEL(name, 2, 1) LEVEL(name, 3, 2) LEVEL(name, 4, 3) LEVEL(name, 5, 4) \
  LEVEL(name, 6, 5) LEVEL(name, 7, 6) LEVEL(name, 8, 7) LEVEL(name, 9, 8) LEVEL(name, 10, 9) \
  LEVEL(name, 11, 10) LEVEL(name, 12, 11) LEVEL(name, 13, 12) LEVEL(name, 14, 13) LEVEL(name, 15, 14) \
  LEVEL(name, 16, 15) LEVEL(name, 17, 16) LEVEL(name, 18, 17) LEVEL(name, 19, 18) LEVEL(name, 20, 19)

static int locked, cells[8];
static unsigned total;

static void plain0(void) { unsigned x = __VERIFIER_nondet_uint(); if (x > 3) { locked ^= 1; total += x; locked ^= 1; } }
LEVELS(plain)
void frame(void) { plain20(); assert(!locked); }

static void looping0(void) { for (unsigned i = __VERIFIER_nondet_uint(); i > 0; i--) { locked ^= 1; total += i; locked ^= 1; } }
LEVELS(looping)
void frame_of_a_loop(void) { looping20(); assert(!locked); }

static void locking0(void) { assert(!locked); locked = 1; while (__VERIFIER_nondet_int()) total++; locked = 0; }
LEVELS(locking)
void precondition(void) { locking20(); }
void wrong_precondition(void) { locked = __VERIFIER_nondet_int() == 12345; locking20(); }

static void counting0(void) { total += 3; }
LEVELS(counting)
void sum(void) { unsigned first = total = __VERIFIER_nondet_uint(); counting20(); assert(total == first + (3 << 20)); }

static void clamping0(void) { total = __VERIFIER_nondet_uint(); if (total > 9) total = 9; }
LEVELS(clamping)
void bound(void) { clamping20(); assert(total < 10); }

static void storing0(void) { int i = __VERIFIER_nondet_int(); if (i > 0 && i < 8) cells[i] = i; }
LEVELS(storing)
void cell(void) { storing20(); assert(!cells[0]); }

static void leaking0(void) { if (__VERIFIER_nondet_int() == 12345) locked = 1; }
LEVELS(leaking)
void wrong_frame(void) { leaking10(); assert(!locked); }

static unsigned copy(unsigned n) { return n ? copy(n - 1) + 1 : 0; }
void recursion(unsigned n) { assert(copy(n) == n); }
