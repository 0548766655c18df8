// mc --property termination --entry down => TRUE
//   Ranking functions:
// mc --property termination --entry gcd => TRUE
// mc --property termination --entry lexicographic => TRUE
// mc --property termination --entry two_phases => TRUE
// mc --property termination --entry needs_invariant => TRUE
// mc --property termination --entry nested => TRUE
// mc --property termination --entry jumps => TRUE
// mc --property termination --entry wraps => TRUE
// mc --property termination --entry floats => TRUE
// mc --property termination --entry string => TRUE
//   each access is valid
// mc --property termination --entry indexed --signed-overflow assume-absent => TRUE
// mc --property termination --entry ackermann => TRUE
// mc --property termination --entry is_even => TRUE
// mc --property termination --entry bounded => TRUE
// mc --property termination --entry up_to => UNKNOWN
// mc --property termination --entry up_to --signed-overflow assume-absent => TRUE
// mc --property default,termination --entry up_to => FALSE(no-overflow)
// mc --property default,termination --entry gcd --recheck => TRUE
#include <mc.h>
#include <stdlib.h>

void down(int n) {
    while (n > 0)
        n--;
}

void gcd(unsigned a, unsigned b) {
    while (a > 0 && b > 0 && a != b)
        a > b ? (a -= b) : (b -= a);
}

void lexicographic(int outer, int inner) {
    while (outer > 0 && inner > 0)
        if (__VERIFIER_nondet_bool())
            outer--, inner = __VERIFIER_nondet_int();
        else
            inner--;
}

void two_phases(signed char start, signed char speed) {
    for (int height = start, step = speed; height > 0 && height < 100000 && step > -1000; step--)
        height += step;
}

void needs_invariant(int n, int step) {
    if (step > 0)
        while (n > 0)
            n -= step;
}

void nested(int n) {
    for (int i = 0; i < n; i++)
        for (int j = i; j > 0; j--) {}
}

void jumps(unsigned n, _Bool starts_inside) {
    if (starts_inside && n)
        goto inside;
again:
    if (!n)
        return;
inside:
    n--;
    goto again;
}

void wraps(unsigned from, unsigned to) {
    while (from != to)
        from++;
}

void floats(float x) {
    while (x > 1 && x < 1e30f)
        x /= 2;
}

void string(size_t length) {
    char *text = malloc(length + 1);
    text[length] = 0;
    while (*text)
        text++;
}

void indexed(size_t length) {
    char *text = malloc(length + 1);
    text[length] = 0;
    for (int i = 0; text[i]; i++) {}
}

unsigned ackermann(unsigned m, unsigned n) {
    return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
}

_Bool is_even(unsigned);
_Bool is_odd(unsigned n) { return !is_even(n); }
_Bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }

void bounded(unsigned char n) {
    for (unsigned x = n % 8 + 1; x != 1;)
        x = x % 2 ? 3 * x + 1 : x / 2;
}

// With the largest `n`, only an overflow can happen to `i`.
void up_to(int n) {
    for (int i = n / 2 * 2; i <= n; i++) {}
}
