// Float arithmetic that is hard as a circuit, on an input that may be a NaN.
// mc -DLIMIT=0.1f => TRUE
// mc -DLIMIT=0.00001f => FALSE(assertion)
#include <assert.h>
#include <mc.h>

int main(void) {
  float x = __VERIFIER_nondet_float();
  __VERIFIER_assume(x > -0.4f && x < 0.4f);
  float sine = x - x * x * x / 6 + x * x * x * x * x / 120, cosine = 1 - x * x / 2 + x * x * x * x / 24;
  assert(x - sine / cosine < LIMIT);
}
