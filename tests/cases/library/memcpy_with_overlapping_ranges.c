// mc => FALSE(valid-call)
#include <mc.h>
#include <string.h>

int main(void) {
  char line[16] = "  indented text";
  unsigned skip = __VERIFIER_nondet_uint();
  __VERIFIER_assume(skip >= 1 && skip <= 2);
  memcpy(line, line + skip, sizeof line - skip);
}
