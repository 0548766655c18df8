// mc --algo k-induction => TRUE
#include <stdlib.h>
#include <string.h>
int main(void) { if (getenv("HOME")) return strlen(getenv("HOME")) > 200000; }
