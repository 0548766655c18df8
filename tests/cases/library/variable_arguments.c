// mc => TRUE
// mc --data-model ILP32 => TRUE
// mc --algo bmc => TRUE
// mc --entry over_aligned => TRUE
// mc --entry past_the_end => FALSE(valid-call)
// mc --entry past_the_end --property valid-memsafety => FALSE(valid-deref)
// mc --entry none_at_all => FALSE(valid-call)
// mc --entry wrong_width => FALSE(valid-call)
//   a read of a variable argument as a type that it does not have
// mc --entry zero_for_null => FALSE(valid-call)
// mc --entry list_used_twice => FALSE(valid-call)
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

struct triple { long first, second, third; };

static long total(const char *kinds, ...) {
    va_list lists[1];
    long sum = 0;
    int evaluations = 0;
    va_start(lists[0], kinds);
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': sum += va_arg(lists[evaluations++ * 0], unsigned); break;
        case 'l': sum += va_arg(lists[0], long long); break;
        case 'd': sum += va_arg(lists[0], double); break;
        case 'p': sum += va_arg(lists[0], void *) != 0; break;
        case 't': sum += va_arg(lists[0], struct triple).third; break;
        }
    va_end(lists[0]);
    assert(evaluations <= 1);
    return sum;
}

int main(void) { assert(total("itldp", (char)1, (struct triple){ 0, 0, 2 }, 4LL, 8.f, "") == 16); }
void past_the_end(void) { total("ll", 1LL); }
void none_at_all(void) { total("i"); }
void wrong_width(void) { total("l", 1); }
void zero_for_null(void) { total("p", 0); }

static void measure_and_write(const char *format, ...) {
    char text[8];
    va_list list;
    va_start(list, format);
    if (vsnprintf(0, 0, format, list) < 8)
        vsnprintf(text, sizeof text, format, list);
    va_end(list);
}
void list_used_twice(void) { measure_and_write("%d", 1); }

struct wide { _Alignas(32) long value; };
static long read_wide(int count, ...) {
    va_list list;
    va_start(list, count);
    struct wide wide = va_arg(list, struct wide);
    va_end(list);
    return wide.value;
}
void over_aligned(void) { assert(read_wide(1, (struct wide){7}) == 7); }
