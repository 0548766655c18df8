// mc => FALSE(assertion)
#include <assert.h>
#include <stdio.h>
#include <errno.h>
int main(void) { long x; errno = 0; if (scanf("%ld", &x) == 1) assert(errno == 0); }
