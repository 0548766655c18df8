// mc => FALSE(assertion)
int nondet_int(void);
int main(void) {
  int level = nondet_int();
  __CPROVER_assert(level < 100, "the level stays below 100");
}
