// Adding 1 to a large float does not change it.
extern float __VERIFIER_nondet_float(void);
extern void reach_error(void);

int main(void) {
  float time = __VERIFIER_nondet_float();
  if (time >= 0 && time < 1e8f && !(time + 1 > time))
    reach_error();
  return 0;
}
