// mc --entry constants => TRUE
// mc --entry too_close => UNKNOWN
// mc --entry pages --malloc-never-fails => TRUE
// mc --entry limits => FALSE(assertion)
// mc --entry random_bytes => TRUE
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

void constants(void) {
    double e = exp(1.0);
    assert(e > 2.718281828 && e < 2.718281829);
    assert(logf(2.0f) > 0.6931f && log10l(1000.0L) < 3.0001L && log2(0.5) < -0.999 && sin(-1.0) < -0.84);
    assert(fma(3, 4, 0.5) == 12.5);
}

void too_close(void) { assert(log10(1000.0) == 3); }

void pages(void) {
    void *block;
    if (posix_memalign(&block, sysconf(_SC_PAGESIZE), 8) == 0) {
        assert((uintptr_t)block % 4096 == 0);
        free(block);
    }
}

void limits(void) { assert(sysconf(_SC_OPEN_MAX) > 0); }

void random_bytes(void) {
    char bytes[5] = {0};
    unsigned seed = 1;
    assert(getrandom(bytes, 4, 0) <= 4 && bytes[4] == 0 && rand_r(&seed) >= 0);
}
