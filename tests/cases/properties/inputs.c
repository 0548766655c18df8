// mc --entry pair => FALSE(assertion)
//   inputs.c:9:1
//   parameter limit = 9
//   bytes 0 to 3 of values = 1
//   bytes 4 to 7 of values = 2
#include <assert.h>
#include <mc.h>

void pair(int limit) {
  int values[2];
  __VERIFIER_nondet_memory(values, sizeof values);
  if (limit == 9 && values[0] + 1L == values[1])
    assert(values[0] != 1);
}
