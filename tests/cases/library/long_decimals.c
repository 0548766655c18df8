// mc => TRUE
// mc -DWRONG => FALSE(assertion)
// mc --entry a_tie => UNKNOWN (unsupported: the exact result of
// mc --entry too_large => UNKNOWN (unsupported: the exact result of
#include <assert.h>
#include <stdlib.h>
#define IS_READ(number) (strtod(#number, 0) == number && strtof(#number, 0) == number##f)

int main(void) {
    assert(IS_READ(1e3) && IS_READ(-10E-10) && IS_READ(2147483648.0) && IS_READ(3.14159265358979323) && IS_READ(.00000001e+8));
    assert(atof("123e+127") == 123e127 && atof("-123e-128x") == -123e-128);
#ifdef WRONG
    assert(atof("0.30000000000000004") == 0.3);
#endif
}

void a_tie(void) { assert(atof("9007199254740993") == 9007199254740992.0); }
void too_large(void) { assert(atof("1e400") > 1); }

// mc --entry any_string --algo intervals => TRUE
double any_string(const char *text) { return atof(text); }
