#include <mc.h>
#include <stdlib.h>

static int below(int limit) {
  int value = __VERIFIER_nondet_int();
  __VERIFIER_assume(value >= 0 && value < limit);
  return value;
}

static char digit(void) {
  char value = __VERIFIER_nondet_int();
  __VERIFIER_assume(value >= '0' && value <= '9');
  return value;
}

// mc --entry moved_before_a_stub --property all --malloc-never-fails => TRUE
void moved_before_a_stub(void) {
  char *text = malloc(4), **holder = malloc(sizeof *holder);
  *holder = text;
  text = 0;
  (*holder)[below(4)] = digit();
  free(*holder);
  free(holder);
}

// mc --entry lost_before_a_stub --property all --malloc-never-fails => FALSE(valid-memtrack)
void lost_before_a_stub(void) {
  char *text = malloc(4);
  text = 0;
  below(4);
}

// mc --entry lost_where_no_input_passes --property all --malloc-never-fails --algo bmc => FALSE(valid-memtrack)
void lost_where_no_input_passes(int limit) {
  char *text = malloc(4);
  if (limit == -12345)
    text = 0;
  below(limit);
  free(text);
}
