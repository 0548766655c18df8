// mc --vacuity => TRUE
//   vacuity.c:25:5: warning: no run reaches this assertion
//   vacuity.c:26:5: warning: no run reaches this assertion
//   not: vacuity.c:22:3
//   not: vacuity.c:23:3
//   not: vacuity.c:17:
// mc => TRUE
//   vacuity.c:25:5: warning: no run reaches this assertion
// mc --property unreach-call => TRUE
//   not: warning
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
extern void __VERIFIER_assume(int);
extern void reach_error(void);

void check(int condition) {
  if (!condition) reach_error();
}
int main(void) {
  int x = __VERIFIER_nondet_int();
  __VERIFIER_assume(x > 5);
  assert(x > 0 || x < -3);
  check(x != 0);
  if (x < 3) {
    assert(x == 100);
    check(x == 100);
  }
}
