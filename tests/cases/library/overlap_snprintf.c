// mc => FALSE(valid-call)
#include <assert.h>
#include <stdio.h>
#include <string.h>
int main(void) { char b[64] = "ab"; snprintf(b, sizeof b, "%s-x", b); assert(strcmp(b, "ab-x") == 0); }
