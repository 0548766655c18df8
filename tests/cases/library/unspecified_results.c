// mc --entry signs => TRUE
// mc --entry many_comparisons => TRUE
// mc --entry stored_sign => TRUE
// mc --entry minus_one => FALSE(assertion)
// mc --entry narrowed => FALSE(assertion)
// mc --entry class_bit => FALSE(assertion)
// mc --entry positive_signbit => FALSE(assertion)
// mc --entry either_zero => FALSE(assertion)
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

static int descending(const char *first, const char *second) { return -strcmp(first, second); }
void signs(void) { assert(descending("a", "b") > 0 && memcmp("b", "a", 1) > 0 && signbit(-1.0) && !signbit(1.0)); }

// Only a run without choices gets through this loop in time.
void many_comparisons(void) {
    unsigned state = 1, before = 0;
    for (int i = 0; i < 20000; i++) {
        char word[2] = { (state = state * 69069 + 1) >> 25 };
        int order = descending(word, "m");
        before += order > 0;
    }
    assert(before > 16000);
}

void stored_sign(void) {
    int orders[] = { strcmp("a", "b"), strcmp("a", "a"), strcmp("b", "a") };
    assert(orders[0] < 0 && orders[1] == 0 && -orders[2] < 0);
}

void minus_one(void) { assert(strcmp("a", "b") == -1); }
void narrowed(void) { assert((char)memcmp("a", "b", 1)); }
void class_bit(void) { assert((isdigit)('1') == (isdigit)('2')); }
void positive_signbit(void) { assert(signbit(-1.f) > 0); }
void either_zero(void) { assert(signbit(fmin(0.0, -0.0))); }
