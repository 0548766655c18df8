// Smearing the bits rounds up to the next power of two.
extern unsigned __VERIFIER_nondet_uint(void);
extern void reach_error(void);

static unsigned round_up(unsigned x) {
  x--;
  x |= x >> 1;
  x |= x >> 2;
  x |= x >> 4;
  x |= x >> 8;
  x |= x >> 16;
  return x + 1;
}

int main(void) {
  unsigned size = __VERIFIER_nondet_uint();
  if (size == 0 || size > 1u << 31)
    return 0;
  unsigned power = round_up(size);
  if ((power & (power - 1)) != 0 || power < size || power / 2 >= size)
    reach_error();
  return 0;
}
