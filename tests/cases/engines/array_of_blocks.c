// The blocks' sizes are an array too, whose indices are narrower than those of bytes. No guess may mix the two.
// mc --property valid-deref --algo k-induction --timeout 60 => FALSE(valid-deref)
#include <mc.h>
#include <stdlib.h>

char **texts;

int main(void) {
  unsigned count = __VERIFIER_nondet_uint();
  texts = malloc((count + 1UL) * sizeof *texts);
  for (unsigned i = 0; i <= count; i++) {
    unsigned length = __VERIFIER_nondet_uint();
    texts[i] = malloc(length + 1UL);
    texts[i][length] = 0;
  }
  const char *end = texts[0];
  while (*end) end++;
  if (end - texts[0] == 3) return end[1];
}
