// mc --entry sum => TRUE
// mc --entry sum -DSLACK=1 => FALSE(contract)
//   the loop invariant does not hold
// mc --entry sum -DMEASURE=i => FALSE(contract)
//   the measure of the loop does not decrease
// mc --entry tests_last => TRUE
// mc --enforce-contract fill --keep-going => TRUE
// mc --enforce-contract fill -DSLACK=1 => FALSE(contract)
#include <mc.h>

#ifndef SLACK
#define SLACK 0
#endif
#ifndef MEASURE
#define MEASURE n - i
#endif

void sum(unsigned n, unsigned total) {
    for (unsigned i = 0; i < n; i++) MC_INVARIANT(total == MC_ON_ENTRY(total) + 2 * i + SLACK) MC_DECREASES(MEASURE)
        total += 2;
}

void tests_last(unsigned char outer, unsigned char inner) {
    do MC_DECREASES(outer, inner) {
        if (inner > 0)
            inner--;
        else if (outer > 0)
            outer--, inner = 200;
    } while (outer > 0);
}

void fill(int *cells, unsigned n)
MC_REQUIRES(n < 1000000 && MC_FRESH(cells, n * sizeof *cells))
MC_ASSIGNS(MC_BYTES(cells, n * sizeof *cells))
MC_ENSURES(MC_FORALL(unsigned k, k < n ==> cells[k] == 7))
{
    unsigned i = 0;
    while (i + SLACK < n) MC_INVARIANT(i <= n && MC_FORALL(unsigned k, k < i ==> cells[k] == 7))
        cells[i++] = 7;
}
