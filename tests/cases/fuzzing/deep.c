// mc --entry long_loop => FALSE(assertion)
// mc --entry magic_numbers => FALSE(assertion)
// mc --entry many_assumptions => FALSE(assertion)
// mc --entry no_input => TRUE
#include <assert.h>
extern unsigned __VERIFIER_nondet_uint(void);
extern void __VERIFIER_assume(int);

static unsigned scramble(unsigned rounds) {
  unsigned state = 1;
  while (rounds--)
    state = state * state * 31 + (state >> 7) + 1;
  return state;
}

void long_loop(unsigned x) { assert(scramble(100000) % 8 != x % 8); }
void magic_numbers(unsigned x, unsigned y) { assert(x != scramble(1000) || y + 5 != scramble(500)); }
void no_input(void) { assert(scramble(100000) != 0); }

void many_assumptions(void) {
  for (int i = 0; i < 2000; i++) {
    unsigned digit = __VERIFIER_nondet_uint();
    __VERIFIER_assume(digit - '0' < 10);
  }
  assert(0);
}
