// mc --entry copies => TRUE
// mc --entry copies -DLAST=4 => FALSE(assertion)
// mc --entry part => UNKNOWN (unsupported: an operation on an array that is not a whole object
// mc --entry examples => TRUE
// mc --entry signs --dialect cbmc => TRUE
// mc --entry signs => FALSE(assertion)
// mc --entry zeros --dialect cbmc => FALSE(assertion)
#include <assert.h>

#ifndef LAST
#define LAST 3
#endif

void copies(void) {
    int source[4], copy[4], pair[2] = {1, 3};
    __CPROVER_array_set(source, 7);
    __CPROVER_array_copy(copy, source);
    assert(__CPROVER_array_equal(copy, source) && !__CPROVER_array_equal(copy, pair));
    __CPROVER_array_replace(copy + 2, pair);
    assert(copy[1] == 7 && copy[3] == LAST && !__CPROVER_array_equal(copy, source));
}

void part(void) {
    int cells[4];
    __CPROVER_array_set(cells + 1, 7);
}

void examples(void) { assert(__CPROVER_exists { int i; i != 0 } && !__CPROVER_forall { int i; i != -1 }); }

void signs(void) {
    enum { ONLY } value = -1;
    assert(value < 0);
}

int zeros(void) { return __builtin_clz(0); }
