// <math.h>. `errno` is 33 after an error of domain and 34 after one of range.

real fabs$(real x) { return __mc_reinterpret(__mc_reinterpret(x) << 1 >> 1); }
real copysign$(real x, real y) {
    return __mc_reinterpret(__mc_reinterpret(x) << 1 >> 1 | (__mc_reinterpret(y) ^ __mc_reinterpret(y) << 1 >> 1));
}
real nan$(const char *payload) {
    if (*payload - 48U >= 10)
        return __builtin_nan$("");
    char *end;
    unsigned long long bits = strtoull(payload, &end, 0) & -1ULL >> (sizeof(real) == 4 ? 42 : sizeof(real) == 8 ? 13 : 2);
    return __mc_reinterpret((__typeof(__mc_reinterpret((real)0)))(__mc_reinterpret(__builtin_nan$("")) | (*end ? 0 : bits)));
}

_Bool __mc_is_negative$(real x) { return __mc_reinterpret(x) != __mc_reinterpret(x) << 1 >> 1; }
int __mc_signbit$(real x) { return __mc_any_nonzero(__mc_is_negative$(x)); }
int __mc_isnan$(real x) { return x != x; }
int __mc_isinf$(real x) { return x == __builtin_inf$() | x == -__builtin_inf$(); }
int __mc_isinf_sign$(real x) { return (unsigned)(x == __builtin_inf$()) - (x == -__builtin_inf$()); }
int __mc_isfinite$(real x) { return x < __builtin_inf$() & x > -__builtin_inf$(); }
int __mc_isnormal$(real x) {
    real least = sizeof x == 4 ? (real)0x1p-126L : sizeof x == 8 ? (real)0x1p-1022L : (real)0x1p-16382L;
    return (x >= least | x <= -least) & __mc_isfinite$(x);
}
int __mc_fpclassify$(int nan, int infinite, int normal, int subnormal, int zero, real x) {
    return x != x ? nan : x == 0 ? zero : __mc_isinf$(x) ? infinite : __mc_isnormal$(x) ? normal : subnormal;
}
int __mc_isgreater$(real x, real y) { return x > y; }
int __mc_isgreaterequal$(real x, real y) { return x >= y; }
int __mc_isless$(real x, real y) { return x < y; }
int __mc_islessequal$(real x, real y) { return x <= y; }
int __mc_islessgreater$(real x, real y) { return x < y | x > y; }
int __mc_isunordered$(real x, real y) { return x != x | y != y; }

int isnan$(real x) { return x != x; }
int __isnan$(real x) { return x != x; }
int isinf$(real x) { return __mc_isinf_sign$(x); }
int __isinf$(real x) { return __mc_isinf_sign$(x); }
int finite$(real x) { return __mc_isfinite$(x); }
int __finite$(real x) { return __mc_isfinite$(x); }
int signbit$(real x) { return __mc_signbit$(x); }
int __signbit$(real x) { return __mc_signbit$(x); }
int __fpclassify$(real x) { return __mc_fpclassify$(0, 1, 4, 3, 2, x); }

// A change of the rounding mode is not modelled, so it is always to nearest.
int fesetround(int mode) {
    if (mode)
        __mc_unsupported("a change of the rounding mode");
    return 0;
}
int fegetround(void) { return 0; }
real floor$(real x) { return __mc_floor(x); }
real ceil$(real x) { return __mc_ceil(x); }
real trunc$(real x) { return __mc_trunc(x); }
real round$(real x) { return __mc_round(x); }
real rint$(real x) { return __mc_rint(x); }
real nearbyint$(real x) { return __mc_rint(x); }

// A whole number from `-limit` to below `limit`. Any other gives an unspecified result, which is not undefined.
long long __mc_whole$(real x, real limit) {
    if (x >= -limit && x < limit)
        return x;
    if (__mc_choose() & 1)
        __mc_errno = 33;
    return (unsigned long long)__mc_choose() << 32 ^ __mc_choose();
}
long lround$(real x) { return __mc_whole$(__mc_round(x), ~(-1UL >> 1)); }
long long llround$(real x) { return __mc_whole$(__mc_round(x), 0x1p63); }
long lrint$(real x) { return __mc_whole$(__mc_rint(x), ~(-1UL >> 1)); }
long long llrint$(real x) { return __mc_whole$(__mc_rint(x), 0x1p63); }

real sqrt$(real x) {
    if (x < 0)
        __mc_errno = 33;
    return __mc_sqrt(x);
}

// Of two zeros with different signs, either may be the result.
_Bool __mc_either_zero$(real x, real y) {
    return __mc_is_strict() && x == y && __mc_is_negative$(x) != __mc_is_negative$(y) && __mc_choose() & 1;
}
real fmin$(real x, real y) { return x < y || y != y || __mc_either_zero$(x, y) ? x : y; }
real fmax$(real x, real y) { return x > y || y != y || __mc_either_zero$(x, y) ? x : y; }

real fdim$(real x, real y) {
    if (__mc_links("__errno_location") && x - y == __builtin_inf$() && __mc_isfinite$(x) && __mc_isfinite$(y))
        __mc_errno = 34;
    return x <= y ? 0 : x - y;
}

real modf$(real x, real *whole) {
    *whole = __mc_trunc(x);
    return copysign$(__mc_isinf$(x) ? 0 : x - __mc_trunc(x), x);
}

real frexp$(real x, int *exponent) {
    unsigned scale = 0;
    if (x != 0 && __mc_isfinite$(x)) {
        for (; fabs$(x) >= 1; scale++)
            x /= 2;
        for (; fabs$(x) < (real)0.5; scale--)
            x *= 2;
    }
    *exponent = scale;
    return x;
}

// Each subtraction is exact, since `step <= rest < 2 * step`.
real fmod$(real x, real y) {
    if (x != x || y != y)
        return x + y;
    if (__mc_isinf$(x) || y == 0)
        return __mc_errno = 33, (x * y) / (x * y);
    real rest = fabs$(x), step = fabs$(y);
    while (step * 2 <= rest)
        step *= 2;
    for (; rest >= fabs$(y); step /= 2)
        if (rest >= step)
            rest -= step;
    return copysign$(rest, x);
}

real remainder$(real x, real y) {
    real size = fabs$(y), rest = fabs$(fmod$(x, size * 2));
    if (rest * 2 > size) {
        rest -= size;
        if (rest * 2 >= size)
            rest -= size;
    }
    return __mc_is_negative$(x) ? -rest : rest;
}

real logb$(real x) {
    int exponent;
    if (x == 0 && __mc_links("__errno_location") && __mc_choose() & 1)
        __mc_errno = 34;
    return x == 0 ? -__builtin_inf$() : !__mc_isfinite$(x) ? x * x : (frexp$(x, &exponent), exponent - 1);
}

// Seven digits and their power of ten are exact in each type, so the quotient is rounded once. Any other number is
// approximated.
real __mc_parse_float$(const char *text, char **end) {
    const unsigned char *s = text;
    while (isspace(*s))
        s++;
    _Bool is_negative = *s == '-';
    s += is_negative || *s == '+';
    const unsigned char *stop = __mc_end_of_float(s);
    if (end)
        *end = stop == s ? text : (char *)stop;
    if (stop == s) {
        // POSIX lets it say that there was no number.
        if (__mc_links("__errno_location") && __mc_choose() & 1)
            __mc_errno = 22;
        return 0;
    }
    unsigned digits = 0, scale = 0;
    for (unsigned count = 0; s < stop && count < 7 && (isdigit(*s) || *s == '.'); s++)
        if (*s == '.')
            scale = 1;
        else
            digits = 10 * digits + (*s - 48U), scale *= 10, count++;
    if (s < stop)
        return __mc_errno = __mc_approximate_int(), __mc_approximate$();
    real value = (real)digits / (scale ? scale : 1);
    return is_negative ? -value : value;
}

// The product is exact as a long double, so it is rounded once.
real scalbn$(real x, int exponent) {
    if (sizeof x > 8)
        return __mc_errno = __mc_approximate_int(), __mc_approximate$();
    __typeof(__mc_reinterpret(1.0L)) biased = 16383U + (exponent < -4000 ? -4000 : exponent > 4000 ? 4000 : exponent);
    real y = x * __mc_reinterpret((biased << 1 | 1) << 63);
    if (x != 0 && __mc_isfinite$(x) && (y == 0 || __mc_isinf$(y)))
        __mc_errno = 34;
    return y;
}
real ldexp$(real x, int exponent) { return scalbn$(x, exponent); }

real nextafter$(real x, real y) {
    if (sizeof x > 8)
        return __mc_errno = __mc_approximate_int(), __mc_approximate$();
    if (x != x || y != y || x == y)
        return x == y ? y : x + y;
    __typeof(__mc_reinterpret(x)) bits = __mc_reinterpret(x == 0 ? copysign$(0, y) : x);
    real next = __mc_reinterpret(x == 0 || (x < y) == (x > 0) ? bits + 1 : bits - 1);
    if (x != 0 && !__mc_isnormal$(next))
        __mc_errno = 34;
    return next;
}

// The rest are not exact: a proof holds whatever they return, and a counterexample cannot rest on them.
real sin$(real x) {
    real y = __mc_isfinite$(x) ? __mc_approximate$() : (__mc_errno = x == x ? 33 : __mc_errno, x - x);
    __VERIFIER_assume(!__mc_isfinite$(x) || (y >= -1 && y <= 1));
    return y;
}
real cos$(real x) { return sin$(x); }
real tan$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real asin$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real acos$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real atan$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real sinh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real cosh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real tanh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real asinh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real acosh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real atanh$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real exp$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real exp2$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real expm1$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real log$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real log2$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real log10$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real log1p$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real cbrt$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real erf$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real erfc$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real tgamma$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real atan2$(real x, real y) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real pow$(real x, real y) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real hypot$(real x, real y) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
real fma$(real x, real y, real z) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
