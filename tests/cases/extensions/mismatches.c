// mc mismatches_other.c => TRUE
// mc mismatches_other.c --entry promoted_float => FALSE(valid-call)
// mc mismatches_other.c --entry promoted_float --property assertions => UNKNOWN
// mc mismatches_other.c --entry promoted_float --property unreach-call => UNKNOWN (unsupported: a call of `scale`
// mc mismatches_other.c --entry narrow_argument => FALSE(valid-call)
// mc mismatches_other.c --entry wide_result => FALSE(valid-call)
// mc mismatches_other.c --entry extra_argument => FALSE(valid-call)
// mc mismatches_other.c --entry implicit_pointer => FALSE(valid-call)
// mc --entry implicit_double => UNKNOWN (unsupported: a call of `fabsf` that does not fit
// mc --entry implicit_library => TRUE
#include <assert.h>

void scale(), take_long(int), nothing();
long give_int(void);
int old_style();
float fabsf(double);

int main(void) { assert(old_style(1.5f, 'a') && undeclared(2) == 3); }
void promoted_float(void) { scale(1.5f); }
void narrow_argument(void) { take_long(-1); }
int wide_result(void) { return give_int() < 0; }
void extra_argument(void) { nothing(1); }
int implicit_pointer(void) { return *(char *)name(); }
int implicit_double(void) { return fabsf(1) == 1; }
void implicit_library(void) {
    assert(sizeof getenv("PATH") == sizeof(int) && sizeof strchr("a", 'a') == sizeof(char *) && sqrt(4) == 2);
}
