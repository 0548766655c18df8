// mc --entry pointers => TRUE
// mc --entry uninterpreted => TRUE
// mc --entry uninterpreted -DEXTRA=x!=y => FALSE(assertion)
// mc --entry havoc => FALSE(assertion)
// mc --entry predicates => TRUE
// mc --entry any_pointer => UNKNOWN
// mc --entry of_any -DCLAIM=__CPROVER_same_object(p,q) => UNKNOWN
// mc --entry of_any -DCLAIM=!__CPROVER_same_object(p,&x) => UNKNOWN
// mc --entry of_any -DCLAIM=!__CPROVER_OBJECT_SIZE(p) => UNKNOWN
// mc --entry of_any -DCLAIM=__CPROVER_POINTER_OFFSET(p) => UNKNOWN
// mc --entry of_any -DCLAIM=!__CPROVER_POINTER_OBJECT(p) => UNKNOWN
// mc --entry of_any -DCLAIM=!__CPROVER_DYNAMIC_OBJECT(p) => UNKNOWN
// mc --entry of_any -DCLAIM=!__CPROVER_pointer_in_range(&x,p,&x) => UNKNOWN
// mc --entry unmodelled => UNKNOWN (unsupported: a call of the library function `__CPROVER_get_field`
// mc --entry structs -DSTRUCTS --dialect cbmc => TRUE
// mc --entry uninitialised --dialect cbmc => TRUE
// mc --entry reads_flag --dialect cbmc => TRUE
// mc --entry reads_flag => FALSE(assertion)
// mc --entry uninitialised => FALSE(initialised)
#include <assert.h>
#include <stdlib.h>

#ifndef EXTRA
#define EXTRA 0
#endif

void pointers(void) {
    char local[4], *block = __CPROVER_allocate(8, 1);
    assert(__CPROVER_r_ok(local + 1, 3) && !__CPROVER_r_ok(local + 1, 4) && !__CPROVER_r_ok(0, 0));
    assert(__CPROVER_r_ok("text", 5) && !__CPROVER_w_ok("text", 1) && __CPROVER_w_ok(block, 8) && !block[7]);
    assert(__CPROVER_OBJECT_SIZE(block + 3) == 8 && __CPROVER_POINTER_OFFSET(block + 3) == 3);
    assert(__CPROVER_same_object(block, block + 8) && !__CPROVER_same_object(block, local));
    assert(__CPROVER_POINTER_OBJECT(local + 2) == __CPROVER_POINTER_OBJECT(local));
    free(block);
    assert(!__CPROVER_r_ok(block, 1));
}

int __CPROVER_uninterpreted_f(int, int);
void uninterpreted(int x, int y) {
    if (x == y || EXTRA)
        assert(__CPROVER_uninterpreted_f(x, 1) == __CPROVER_uninterpreted_f(y, 1));
}

void havoc(void) {
    int cells[2] = {0};
    __CPROVER_havoc_object(cells + 1);
    assert(cells[0] == 0);
}

void predicates(__CPROVER_size_t size, double real) {
    assert(__CPROVER_overflow_plus(size, 1) == (size + 1 == 0) && !__CPROVER_overflow_mult(size, 1));
    assert(__CPROVER_isnand(real) == (real != real));
}

// It might point to `x`.
int *nondet_pointer(void);
void any_pointer(void) {
    int x = 0, *p = nondet_pointer();
    if (__CPROVER_r_ok(p, sizeof x))
        assert(!"reached");
}

#ifdef CLAIM
void of_any(void) {
    int x, *p = nondet_pointer(), *q = nondet_pointer();
    assert(!p || !q || CLAIM);
}
#endif

void unmodelled(void) { __CPROVER_get_field("a", "b"); }

#ifdef STRUCTS
void structs(void) {
    struct { char tag; int cells[2]; } a, b = a;
    assert(a == b);
    b.cells[1] ^= 1;
    assert(a != b);
}
#endif

void uninitialised(void) {
    unsigned x;
    assert(x % 2 < 2);
}

volatile int flag;
void on_interrupt(void) { flag = 1; }
void reads_flag(void) { assert(!flag); }
