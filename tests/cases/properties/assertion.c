// mc => FALSE(assertion)
//   assertion.c:8:3: error: the assertion fails
//   assertion.c:12:3: note: called from main
// mc --property unreach-call => TRUE
// mc -DNDEBUG => TRUE
#include <assert.h>
static void expect_even(unsigned x) {
  assert(x % 2 == 0);
}
int main(void) {
  expect_even(2);
  expect_even(3);
}
