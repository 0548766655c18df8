// mc --entry wraps --property assertions => FALSE(assertion)
// mc --entry phases => TRUE
// mc --entry phases -DTOTAL=3000000001 => FALSE(assertion)
// mc --entry nested => TRUE
// mc --entry narrow => TRUE
// mc --entry overflows => FALSE(no-overflow)
//   2147483647 + 1
#include <assert.h>

#ifndef TOTAL
#define TOTAL 3000000000
#endif

void wraps(void) {
    unsigned x = 10;
    while (x >= 10)
        x += 2;
    assert(x != 0);
}

void phases(void) {
    unsigned long long x = 0, steps = 0, odd = 0;
    for (; x < 5000000000; steps++) {
        x += x < 1000000000 ? 1 : 2;
        if (steps % 2)
            odd++;
    }
    assert(steps == TOTAL && odd == 1500000000);
}

void nested(void) {
    long long total = 0;
    for (int i = -1000000000; i < 1000000000; i++)
        for (int j = 0; j < 7; j++)
            total += j;
    assert(total == 42000000000);
}

// The conversion wraps every 2^28 iterations, and the test then changes its outcome.
void narrow(void) {
    long long negative = 0;
    for (long long i = 0; i < 1LL << 29; i++)
        if ((int)(16 * i) < 0)
            negative++;
    assert(negative == 1 << 28);
}

void overflows(void) {
    for (int up = 0, down = 0; up + down == 0; down--)
        up++;
}
