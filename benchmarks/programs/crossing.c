// The lights of a crossing never let both roads go.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

enum light { RED, GREEN, AMBER };

static enum light next(enum light own, enum light other) {
  switch (own) {
  case RED:
    return other == RED ? GREEN : RED;
  case GREEN:
    return AMBER;
  default:
    return RED;
  }
}

int main(void) {
  enum light north = RED, east = RED;
  for (;;) {
    if (__VERIFIER_nondet_int())
      north = next(north, east);
    else
      east = next(east, north);
    if (north != RED && east != RED)
      reach_error();
  }
}
