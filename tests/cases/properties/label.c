// mc --property unreach-label => FALSE(unreach-label)
//   the label ERROR is reached
// mc => TRUE
//   Not checked: valid-memtrack, termination.
extern int __VERIFIER_nondet_int(void);
int main(void) {
  if (__VERIFIER_nondet_int() != 7)
    return 0;
ERROR:
  return 1;
}
