// mc --malloc-never-fails => TRUE
// mc --malloc-never-fails --data-model ILP32 => TRUE
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int farewells;
static void first(void) { assert(farewells++ == 0); }
static void second(void) { assert(farewells++ == 1); }
__attribute__((destructor)) static void last(void) { assert(farewells == 2); }

int main(void) {
    atexit(second), atexit(first);
    int numbers[] = { 3, 1, 2 }, key = 3;
    qsort(numbers, 3, sizeof *numbers, ascending);
    assert(numbers[0] == 1 && bsearch(&key, numbers, 3, sizeof key, ascending) == &numbers[2]);

    char line[16], *copy = strdup("a,b");
    assert(snprintf(line, sizeof line, "%03d|%-3s|%x", -5, strtok(copy, ","), 255) == 10 && !strcmp(line, "-05|a  |ff"));
    copy = realloc(copy, 8);
    assert(copy[2] == 'b' && isalpha(copy[0]) && toupper(copy[0]) == 'A' && !calloc(-1UL, 2));
    fprintf(stderr, "%.1s\n", copy);
    free(copy);
    assert(atoi(" -12x") == -12 && strtol("99999999999999999999", 0, 10) == LONG_MAX && errno == ERANGE);

    assert(fmod(-7.5, 2) == -1.5 && isnan(sqrt(-1)) && isinf(1e308 * 10) && fmax(NAN, 1) == 1 && lround(2.5) == 3);
    assert(rint(2.5) == 2 && signbit(copysignl(1, -0.0)) && fpclassify(1e-40f) == FP_SUBNORMAL);
    assert(frexp(-12, &key) == -0.75 && key == 4 && div(-7, 2).rem == -1);
    assert(ldexp(3, -1075) == 0x1p-1073 && isinf(scalbnf(1, INT_MAX)) && nextafterf(0, -1) == -0x1p-149f);
    assert(nextafter(1, 0) == 1 - 0x1p-53 && remainder(7, 2) == -1 && remainder(-5, 2) == -1 && logb(0.1) == -4);

    char fields[] = "a,,b", *rest = fields;
    assert(*strsep(&rest, ",") == 'a' && !*strsep(&rest, ",") && *strsep(&rest, ",") == 'b' && !rest);

    atomic_flag flag = ATOMIC_FLAG_INIT;
    assert(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
    atomic_int shared = 4;
    assert(atomic_compare_exchange_strong(&shared, &key, 5) && !atomic_compare_exchange_weak(&shared, &key, 6) && key == 5);
    int counter = INT_MAX;
    assert(__sync_fetch_and_add(&counter, 1) == INT_MAX && __sync_bool_compare_and_swap(&counter, INT_MIN, 4));
    assert(__atomic_load_n(&counter, __ATOMIC_SEQ_CST) == 4 && __builtin_mul_overflow(65536, 65536, &counter));
}
