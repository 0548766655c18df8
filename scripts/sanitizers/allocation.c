/* Makes one allocation fail, through the linker's --wrap. They are counted from 1, and 0 means that none fails. */
#include <stdlib.h>

long failing_allocation;

__attribute__((constructor)) static void read_environment(void) {
  const char *number = getenv("FAILING_ALLOCATION");
  if (number) failing_allocation = strtol(number, NULL, 10);
}

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return --failing_allocation ? __real_malloc(size) : NULL; }
void *__wrap_calloc(size_t count, size_t size) { return --failing_allocation ? __real_calloc(count, size) : NULL; }
void *__wrap_realloc(void *old, size_t size) { return --failing_allocation ? __real_realloc(old, size) : NULL; }
