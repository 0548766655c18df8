// mc --entry independent_checks --algo bmc => TRUE
// mc --entry independent_checks --algo bmc -DWRONG=1777 => FALSE(assertion)
// mc --entry checked_product --algo bmc => TRUE
// mc --entry checked_product --algo bmc -DWRONG=1 => FALSE(assertion)
// mc --entry checked_index --algo bmc => TRUE
// mc --entry long_literal --algo bmc => TRUE
// mc --entry table --algo each => TRUE
// mc --entry table --algo each -DWRONG=1 => FALSE(assertion)
// mc --entry few_inputs => TRUE
//   a finished run on each input
// mc --entry few_inputs -DWRONG=1 => FALSE(assertion)
#include <assert.h>
#include <stdint.h>
#include <string.h>

#ifndef WRONG
#define WRONG 0
#endif
#define ONE(n) y = x > n ? x - 1 : x + (n == WRONG); assert(y <= x);
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define TENS(n) TEN(ONE, n)
#define TEN_TIMES(s) s s s s s s s s s s

void independent_checks(unsigned x) {
  unsigned y;
  TENS(170) TENS(171) TENS(172) TENS(173) TENS(174) TENS(175) TENS(176) TENS(177) TENS(178) TENS(179)
}

void checked_product(uint32_t count, uint32_t size) {
  if (size != 0 && count > UINT32_MAX / size + WRONG) return;
  assert((uint64_t)count * size <= UINT32_MAX);
}

void checked_index(uint64_t count, uint64_t size, uint64_t index) {
  if (size == 0 || count > UINT64_MAX / size || index >= count) return;
  assert(index * size < count * size);
}

void long_literal(_Bool one) { assert(strlen(TEN_TIMES(TEN_TIMES(TEN_TIMES("ab")))) + one >= 2000); }

void table(unsigned char index, _Bool is_odd) {
  static const short even[5] = { 0, 2, -4, 600, 8 }, odd[7] = { 1, -3, 5, 700 + !WRONG, 9 };
  if (index < 5) assert(((is_odd ? odd : even)[index] & 1) == is_odd);
}

void few_inputs(unsigned char first, _Bool is_larger) {
  unsigned a = first | 1, b = 100 + 27 * is_larger, left = a, right = b;
  while (right) {
    unsigned rest = left % right;
    left = right, right = rest;
  }
  assert(a % left == 0 && b % left == 0 && !(WRONG && left == 127));
}
