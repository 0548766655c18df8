// mc --property valid-memsafety --entry leak_first => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry access_first => FALSE(valid-deref)
#include <stdlib.h>
void leak_first(void) { int *p = malloc(4); p = NULL; *p = 1; }
void access_first(void) { int *p = malloc(4); p[1] = 1; p = NULL; }
