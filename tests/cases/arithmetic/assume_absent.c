// mc --property assertions => FALSE(assertion)
// mc --signed-overflow assume-absent => TRUE
//   no signed operation overflows
// mc --signed-overflow assume-absent --property no-overflow => FALSE(no-overflow)
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
int main(void) {
  int x = __VERIFIER_nondet_int();
  assert(x + 1 > x);
}
