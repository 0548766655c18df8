// mc => FALSE(valid-deref)
#include <stdlib.h>
int main(void) { volatile size_t length = 0; char *p = malloc(length - 1); p[0] = 1; free(p); }
