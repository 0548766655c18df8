// mc --malloc-never-fails => FALSE(valid-deref)
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void note(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(stderr, format, rest);
  va_end(rest);
}
int main(void) {
  char *name = strdup("job");
  free(name);
  note("finished %s\n", name);
}
