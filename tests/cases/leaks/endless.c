// Each of these loses a block and then never ends, though its loop looks as if it might.
// mc --property valid-memsafety --entry bound_is_the_maximum => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry bound_moves => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry step_is_skipped => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry test_is_skipped => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry callee_resets => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry inner_loop => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry recursion => FALSE(valid-memtrack)
#include <stdlib.h>

unsigned counter;
static void lose(void) { malloc(1); }
static void reset(void) { counter = 0; }
static void again(int n) { for (int i = 0; i < n; i++) again(n); }

void bound_is_the_maximum(void) { lose(); for (unsigned i = 0; i <= 4294967295u; i++) {} }
void bound_moves(void) { lose(); for (unsigned i = 0, n = 1; i != n; i++) n++; }
void step_is_skipped(void) { lose(); for (int i = 0; i < 9;) if (i != 5) i++; }
void test_is_skipped(void) { lose(); for (unsigned i = 0;; i++) if (i % 2) if (i == 4) break; }
void callee_resets(void) { lose(); for (counter = 0; counter < 2; counter++) reset(); }
void inner_loop(void) { lose(); for (int i = 0; i < 9; i++) while (i == 5) {} }
void recursion(void) { lose(); again(1); }
