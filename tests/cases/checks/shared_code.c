// mc --property all --keep-going => FALSE
//   Checks (4 TRUE, 2 FALSE, 0 UNKNOWN)
//   shared_code.c:17:3  valid-deref       TRUE
//   shared_code.c:19:5  valid-deref       FALSE
//   shared_code.c:20:3  unreach-call      TRUE
//   shared_code.c:21:3  unreach-call      FALSE
#include <assert.h>
#include <string.h>
extern int __VERIFIER_nondet_int(void);
void reach_error(void) { assert(0); }
void __VERIFIER_assert(int condition) { if (!condition) reach_error(); }

char small[4];

int main(void) {
  int x = __VERIFIER_nondet_int();
  strcpy(small, "abc");
  if (x == 1)
    strcpy(small, "abcd");
  __VERIFIER_assert(x != 1);
  __VERIFIER_assert(x != 2);
}
