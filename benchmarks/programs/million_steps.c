// Two counters keep their distance for up to a million iterations.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

int main(void) {
  int steps = __VERIFIER_nondet_int();
  if (steps < 0 || steps > 1000000)
    return 0;
  int slow = 0, fast = 0;
  while (slow < steps) {
    slow += 1;
    fast += 2;
  }
  if (fast != 2 * steps)
    reach_error();
  return 0;
}
