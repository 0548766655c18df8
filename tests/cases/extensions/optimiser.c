// mc => TRUE
// mc --entry folded => UNKNOWN
// mc --entry not_folded => FALSE(assertion)
// mc --entry traced => UNKNOWN
// mc --entry folded --property unreach-call => TRUE
#include <assert.h>
#include <stddef.h>
#define SIZE __builtin_object_size
#define TWICE(x) (__builtin_constant_p(x) ? (x) * 2 : (x) + (x))

struct { char name[4]; int id; char rest[8]; } s;
char buffer[16];

static void check(char *to, size_t count) { assert(SIZE(to, 0) >= count && SIZE(to, 2) <= sizeof buffer); }

int main(void) {
    int n = 3;
    assert(SIZE(buffer, 0) == 16 && SIZE(buffer + 3, 2) == 13 && SIZE(&buffer[3], 1) == 13 && SIZE("abc", 0) == 4);
    assert(SIZE(s.name, 0) == 16 && SIZE(s.name, 1) == 4 && SIZE(&s.name[1], 3) == 3 && SIZE(&s.id, 1) == 4);
    assert(__builtin_constant_p(1 + 2) && TWICE(n) == 6 && __builtin_choose_expr(__builtin_constant_p(n), 0, 1));
    check(buffer, 16);
}

void reach_error(void);
// gcc fails these two with -O2, and the one between them with -O0.
void folded(void) { int n = 3; if (__builtin_constant_p(n)) reach_error(); }
void not_folded(void) { int n = 3; assert(__builtin_constant_p(n)); }
void traced(void) { char *p = buffer; assert(SIZE(p, 0) == (size_t)-1); }
