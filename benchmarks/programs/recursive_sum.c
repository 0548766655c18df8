// A recursive sum is one short of the closed form.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

static int sum(int n) {
  return n <= 1 ? 0 : n + sum(n - 1);
}

int main(void) {
  int n = __VERIFIER_nondet_int();
  if (n > 2 && n < 100 && sum(n) != n * (n + 1) / 2)
    reach_error();
  return 0;
}
