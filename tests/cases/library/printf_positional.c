// mc => FALSE(valid-deref)
#include <stdio.h>
int main(void) { printf("%1$s\n", (char *)8); }
