// mc => FALSE(valid-call)
#include <stdio.h>
int main(void) { int id = 42; printf("user %s\n", id); }
