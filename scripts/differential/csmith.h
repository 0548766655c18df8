/* What generated programs include. Under gcc a run prints its checksum; under mc it must equal EXPECTED. */
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

int printf(const char *, ...);
void reach_error(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
void __VERIFIER_assume(int);

static uint64_t checksum;

static void mix(uint64_t value) {
#ifdef TRACE
    printf("%llx\n", (unsigned long long)value);
#endif
    checksum = (checksum << 7 | checksum >> 57) + value + 1;
}

/* With SYMBOLIC, only a solver can tell that the result is the argument. */
static uint64_t opaque(uint64_t value) {
#ifdef SYMBOLIC
    uint64_t any = __VERIFIER_nondet_ulonglong();
    __VERIFIER_assume(any - value < 1);
    return any;
#else
    return value;
#endif
}

static void finish(void) {
#ifdef EXPECTED
    if (checksum != EXPECTED)
        reach_error();
#else
    printf("%llu\n", (unsigned long long)checksum);
#endif
}

#ifdef CSMITH
#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#include "csmith/safe_math.h"
#define platform_main_begin()
#define crc32_gentab()
#define transparent_crc(value, name, verbose) mix(value)
#define platform_main_end(crc, verbose) finish()
#endif
