// mc --entry impossible --algo each => UNKNOWN (vacuous: every run ends at a failed assumption, such as that at vacuous.c:11)
// mc --entry contradictory => UNKNOWN (vacuous: every run ends at a failed assumption, such as that at vacuous.c:14)
// mc --entry impossible --property unreach-call => TRUE
// mc --entry rare => TRUE
//   not: note
// mc --entry endless => TRUE
// mc --entry partly => TRUE
//   vacuous.c:19:66: warning: no run reaches this assertion
#include <assert.h>
#include <mc.h>
void impossible(unsigned n) { __VERIFIER_assume(n < 0); assert(n == 5 && n == 6); }
void contradictory(int n) {
  __VERIFIER_assume(n > 5);
  __VERIFIER_assume(n < 3);
  __VERIFIER_assume(n != 4);
}
void rare(unsigned n) { __VERIFIER_assume(n * 2654435761u == 12345); assert(n != 0); }
void endless(void) { for (;;) { int n = __VERIFIER_nondet_int(); __VERIFIER_assume(n > 0); assert(n); } }
void partly(int n) { __VERIFIER_assume(n > 5); if (n < 3) { (n); assert(n == 9); } }
