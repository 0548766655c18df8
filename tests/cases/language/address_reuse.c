// An allocator may put the second block where the first one lay, so nothing proves that their addresses differ.
// mc --algo each => FALSE(assertion)
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

int main(void) {
  int *first = malloc(sizeof(int));
  uintptr_t address = (uintptr_t)first;
  free(first);
  int *second = malloc(sizeof(int));
  assert((uintptr_t)second != address);
}
