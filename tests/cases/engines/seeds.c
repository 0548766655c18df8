// Mutation does not meet the assumption, and unrolling does not get to the failure.
// mc --property assertions => FALSE(assertion)
// mc --property assertions --algo predicate => FALSE(assertion)
// mc --property assertions --algo impact => FALSE(assertion)
// mc --property assertions --algo trace-abstraction => FALSE(assertion)
#include <assert.h>
#include <mc.h>

int main(void) {
  unsigned key = __VERIFIER_nondet_uint(), state = __VERIFIER_nondet_uint();
  __VERIFIER_assume(key * 2654435761u == 0x1b873593u);
  for (unsigned round = 1;; round++) {
    state = state * key + (state >> 3);
    assert(round % 9001 != 0 || state == key);
  }
}
