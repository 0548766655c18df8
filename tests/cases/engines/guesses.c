// Invariants that no condition of the program spells out.
// mc --entry walk => TRUE
// mc --entry walk -DSTART=-2147483600 => FALSE(no-overflow)
// mc --entry side --algo k-induction => TRUE
#include <assert.h>
#include <mc.h>

#ifndef START
#define START 0
#endif

int walk(int fuel) {
  int place = START;
  for (int used = 0; used < fuel; used++) place += __VERIFIER_nondet_bool() ? 1 : -1;
  return place;
}

void side(unsigned area) {
  __VERIFIER_assume(area < 50000u * 50000u);
  unsigned fits = 0, exceeds = 50000;
  while (exceeds - fits > 1) {
    unsigned trial = fits + (exceeds - fits) / 2;
    if (trial * trial > area) exceeds = trial;
    else fits = trial;
  }
  unsigned long long next = fits;
  next++;
  assert(area < next * next);
}
