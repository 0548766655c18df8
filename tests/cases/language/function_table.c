// mc --algo each => TRUE
// mc -DWRONG=0277 --algo bmc => FALSE(assertion)
//   i = 191
// mc -DHOLE --algo bmc => FALSE(valid-deref)
//   i = 192
#include <assert.h>
#include <mc.h>
#ifndef WRONG
#define WRONG -1
#endif

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define MANY(F, n) EIGHT(F, n##0) EIGHT(F, n##1) EIGHT(F, n##2) EIGHT(F, n##3) EIGHT(F, n##4) EIGHT(F, n##5) EIGHT(F, n##6) EIGHT(F, n##7)
#define ALL(F) MANY(F, 00) MANY(F, 01) MANY(F, 02)
#define DEFINE(n) static unsigned step##n(void) { return n + (n == WRONG); }
#define NAME(n) step##n,

ALL(DEFINE)
static unsigned (*const table[])(void) = { ALL(NAME)
#ifdef HOLE
    0
#endif
};

int main(void) {
    unsigned i = __VERIFIER_nondet_uint();
    if (i < sizeof table / sizeof *table)
        assert(table[i]() == i);
}
