// mc mismatches.c => TRUE
#include <assert.h>
void scale(float x) { assert(x == 1.5f); }
void take_long(long x) { assert(x == -1); }
int give_int(void) { return -1; }
void nothing(void) {}
const char *name(void) { return "name"; }
int old_style(x, c) float x; char c; { return x == 1.5f && c == 'a'; }
unsigned undeclared(unsigned x) { return x + 1; }
