// Arrays of any size need invariants about every cell.
// mc --entry copy => TRUE
// mc --entry copy --algo impact => TRUE
// mc --entry greatest => TRUE
#include <assert.h>
#include <mc.h>

void copy(int size) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int from[size], to[size];
  for (int i = 0; i < size; i++) from[i] = 42;
  for (int i = 0; i < size; i++) to[i] = from[i];
  for (int i = 0; i < size; i++) assert(to[i] == 42);
}

void greatest(int size) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int cells[size], most = 0;
  for (int i = 0; i < size; i++) cells[i] = __VERIFIER_nondet_int();
  for (int i = 0; i < size; i++)
    if (cells[i] > most) most = cells[i];
  for (int i = 0; i < size; i++) assert(cells[i] <= most);
}
