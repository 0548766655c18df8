// On first arrival, `x >= n` and `m >= n` are the same formula.
// mc --algo impact => TRUE
// mc --algo predicate => TRUE
// mc --algo trace-abstraction => TRUE
#include <assert.h>
#include <mc.h>

int main(void) {
  int x = 0, m = 0, n = __VERIFIER_nondet_int();
  while (x < n) {
    if (__VERIFIER_nondet_int()) m = x;
    x++;
  }
  assert(m >= 0 || n <= 0);
  assert(m < n || n <= 0);
}
