// Two counters stay equal, however long the loop runs.
extern unsigned __VERIFIER_nondet_uint(void);
extern void reach_error(void);

int main(void) {
  unsigned limit = __VERIFIER_nondet_uint();
  unsigned sent = 0, received = 0;
  while (sent < limit) {
    sent++;
    received++;
  }
  if (received != sent)
    reach_error();
  return 0;
}
