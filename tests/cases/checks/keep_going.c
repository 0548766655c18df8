// mc --property all --keep-going --entry checks => FALSE
//   Checks (2 TRUE, 3 FALSE, 0 UNKNOWN)
//   error: division by zero
//   error: out of bounds
//   error: the assertion fails
// mc --property all --keep-going --entry safe => TRUE
//   Checks (2 TRUE, 0 FALSE, 0 UNKNOWN)
// mc --property assertions --keep-going --entry hard --timeout 8 => FALSE(assertion)
//   Checks (1 TRUE, 1 FALSE, 1 UNKNOWN)
//   UNKNOWN (timeout)
#include <assert.h>
int table[4];

int checks(unsigned x, unsigned y) {
  table[x % 4] = 100u / y;
  assert(y != 0);
  assert(x != 2);
  return table[x];
}

int safe(unsigned x) { return table[x % 4] / 2 + 1; }

void hard(unsigned long long x, int which) {
  if (which == 1) {
    unsigned steps = 0;
    for (x = x % 1000000000000 + 1; x != 1; steps++)
      x = x % 2 ? 3 * x + 1 : x / 2;
    assert(steps < 100000);
  } else {
    assert(which != 1);
    assert(which != 2);
  }
}
