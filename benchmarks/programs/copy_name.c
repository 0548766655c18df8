// The copy of a string has no room for its terminator.
#include <stdlib.h>
#include <string.h>

extern char __VERIFIER_nondet_char(void);

static char *copy(const char *text) {
  char *result = malloc(strlen(text));
  strcpy(result, text);
  return result;
}

int main(void) {
  char name[4] = {'m', __VERIFIER_nondet_char(), __VERIFIER_nondet_char(), 0};
  free(copy(name));
  return 0;
}
