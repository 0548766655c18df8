// mc --malloc-never-fails => FALSE(assertion)
#include <assert.h>
#include <stdlib.h>
#include <stdint.h>
int main(void) {
  char *p = malloc(16);
  uintptr_t old = (uintptr_t)p;
  p = realloc(p, 20);
  int moved = (uintptr_t)p != old;
  free(p);
  assert(moved);
}
