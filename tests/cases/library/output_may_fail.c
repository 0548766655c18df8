// mc => FALSE(assertion)
#include <assert.h>
#include <stdio.h>
int main(void) { assert(putchar('y') != EOF && fflush(stdout) == 0); }
