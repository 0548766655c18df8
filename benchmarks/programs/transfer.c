// Moving money between two accounts, any number of times, never changes the total.
extern unsigned __VERIFIER_nondet_uint(void);
extern void reach_error(void);

int main(void) {
  unsigned current = 1000, savings = 0;
  while (__VERIFIER_nondet_uint()) {
    unsigned amount = __VERIFIER_nondet_uint();
    if (amount <= current) {
      current -= amount;
      savings += amount;
    }
  }
  if (current + savings != 1000)
    reach_error();
  return 0;
}
