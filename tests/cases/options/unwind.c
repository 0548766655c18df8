// mc --entry bounded --unwind 3 --algo each => TRUE
// mc --entry bounded --unwind 2 --algo each => UNKNOWN (safe up to 2 iterations)
//   No run fails that goes round no loop more than 2 times.
// mc --entry bounded --unwind 3 --recheck => TRUE
// mc --entry late --unwind 4 => UNKNOWN (safe up to 4 iterations)
// mc --entry late --unwind 5 => FALSE(assertion)
// mc --entry entered_sideways --unwind 2 => FALSE(assertion)
// mc --entry deep --unwind 2 => UNKNOWN (safe up to 2 iterations)
// mc --entry deep --unwind 3 => FALSE(assertion)
// mc --entry straight --unwind 0 => TRUE
// mc --entry straight --unwind 1 --keep-going => error
#include <assert.h>
#include <mc.h>

// The inner loop's count begins again each time.
void bounded(void) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3 && __VERIFIER_nondet_bool(); j++) assert(i + j < 5);
}

void late(void) {
  for (int i = 0; __VERIFIER_nondet_bool(); i++) assert(i < 5);
}

void entered_sideways(void) {
  int total = 0;
  for (int round = 0; round < 2; round++) {
    int turn = 0;
    if (round == 1) goto inside;
    while (turn < 2) {
    inside:
      turn++, total++;
    }
  }
  assert(total != 4);
}

static void descend(int depth) {
  assert(depth < 3);
  if (__VERIFIER_nondet_bool()) descend(depth + 1);
}
void deep(void) { descend(0); }

void straight(int x) { assert(x == x); }
