// mc --property assertions --algo each => FALSE(unreach-call)
//   error_call.c:14:5: error: reach_error() is called
//   x = 41
// mc --property unreach-call => FALSE(unreach-call)
// mc --property unreach-label => TRUE
// mc --property other_function.prp => TRUE
// mc --property termination.prp => TRUE
extern int __VERIFIER_nondet_int(void);
void reach_error(void) {}

int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x + 1 == 42)
    reach_error();
}
