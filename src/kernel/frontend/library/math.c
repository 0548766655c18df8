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

// A decimal number of up to 19 digits is computed as a long double, with a bound on the error. Where all that lies within
// the bound rounds to one normal value, that is the result. Any other number is approximated.
real __mc_long_decimal$(const unsigned char *s, const unsigned char *stop) {
    unsigned long long digits = 0;
    unsigned exponent = 0, written = 0, has_point = 0;
    // The bytes end these loops, and not `stop`, so that a proof sees that they stay within the string.
    for (; digits < 1000000000000000000 && exponent + 512 > 1 && (*s - 48U < 10 || (*s == '.' && !has_point)); s++)
        if (*s == '.')
            has_point = 1;
        else
            digits = 10 * digits + (*s - 48U), exponent -= has_point;
    if (s != stop && (*s == 'e' || *s == 'E')) {
        _Bool is_small = s[1] == '-';
        for (s += s[1] == '-' || s[1] == '+' ? 2 : 1; written < 512 && *s - 48U < 10; s++)
            written = 10 * written + (*s - 48U);
        exponent += is_small ? -written : written;
    }
    unsigned size = exponent >> 31 ? -exponent : exponent;
    // Each of these 19 constants and operations is off by at most 2^-64 of its value. Up to 10^27 only the last is.
    long double power = (size & 1 ? 1e1L : 1) * (size & 2 ? 1e2L : 1) * (size & 4 ? 1e4L : 1) * (size & 8 ? 1e8L : 1)
        * (size & 16 ? 1e16L : 1) * (size & 32 ? 1e32L : 1) * (size & 64 ? 1e64L : 1) * (size & 128 ? 1e128L : 1)
        * (size & 256 ? 1e256L : 1);
    long double near = exponent >> 31 ? digits / power : digits * power, error = size <= 27 ? 0x1p-62L : 0x1p-59L;
    _Bool is_normal = sizeof(real) == 4 ? near > 0x1p-125L & near < 0x1p127L : near > 0x1p-1021L & near < 0x1p1023L;
    if (s == stop && size < 512 && sizeof(real) <= 8 && is_normal && (real)(near * (1 - error)) == (real)(near * (1 + error)))
        return near;
    return __mc_errno = __mc_approximate_int(), __mc_approximate$();
}

// Seven digits and their power of ten are exact in each type, so the quotient is rounded once.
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
    const unsigned char *start = s;
    unsigned digits = 0, scale = 0;
    for (unsigned count = 0; s < stop && count < 7 && (isdigit(*s) || *s == '.'); s++)
        if (*s == '.')
            scale = 1;
        else
            digits = 10 * digits + (*s - 48U), scale *= 10, count++;
    real value = s < stop ? __mc_long_decimal$(start, stop) : (real)digits / (scale ? scale : 1);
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

// The rest are not exact. Each gives any value within bounds that leave room for an error of several units in the last
// place, and the exact value where Annex F of the standard fixes it. A counterexample cannot rest on the former.
real __mc_between$(real least, real most) {
    real y = __mc_approximate$();
    __VERIFIER_assume(y >= least & y <= most);
    return y;
}
// The same where the result may overflow or underflow.
real __mc_in_range$(real least, real most) {
    real y = __mc_between$(least, most);
    if (__mc_links("__errno_location") && !__mc_isnormal$(y) && __mc_approximate_int())
        __mc_errno = 34;
    return y;
}
// With the sign of `x`.
real __mc_odd$(real x, real least, real most) {
    return x == 0 || x != x ? x : x > 0 ? __mc_in_range$(least, most) : __mc_in_range$(-most, -least);
}
real __mc_domain_error$(void) { return __mc_errno = 33, __mc_choose() & 1 ? __builtin_nan$("") : -__builtin_nan$(""); }
real __mc_pole$(real sign) { return __mc_errno = 34, sign < 0 ? -__builtin_inf$() : __builtin_inf$(); }

real sin$(real x) {
    if (__mc_isinf$(x))
        return __mc_domain_error$();
    return fabs$(x) > 3 ? __mc_between$(-1, 1) : __mc_odd$(x, 0, fabs$(x) < 1 ? fabs$(x) : 1);
}
real cos$(real x) {
    if (!__mc_isfinite$(x) || x == 0)
        return x == 0 ? 1 : x != x ? x : __mc_domain_error$();
    real size = fabs$(x);
    return __mc_between$(size <= 0.125 ? 0.992 : size <= 0.25 ? 0.968 : size <= 0.5 ? 0.877 : size <= 1 ? 0.54 : size <= 1.57 ? 0 : -1, 1);
}
real tan$(real x) {
    if (__mc_isinf$(x))
        return __mc_domain_error$();
    return fabs$(x) > 1.57 ? __mc_between$(-0x1p100, 0x1p100) : __mc_odd$(x, 0, fabs$(x) <= 0.78 ? 1 : 1300);
}
real asin$(real x) { return fabs$(x) > 1 ? __mc_domain_error$() : __mc_odd$(x, 0, 1.5708); }
real acos$(real x) { return fabs$(x) > 1 ? __mc_domain_error$() : x != x ? x : x == 1 ? 0 : __mc_between$(0, x >= 0 ? 1.5708 : 3.1416); }
real atan$(real x) { return __mc_odd$(x, 0, 1.5708); }
real atan2$(real y, real x) {
    return x != x || y != y ? x + y : __mc_odd$(__mc_is_negative$(y) ? -1 : 1, 0, x > 0 ? 1.5708 : 3.1416);
}
// The most that a power of e can be.
real __mc_most_power$(real x) { return x <= 0 ? 1 : x <= 1 ? 2.7183 : x <= 10 ? 22027 : x <= 88 ? 1.7e38 : x <= 709 ? (real)8.3e307 : __builtin_inf$(); }
real __mc_power$(real x, real least_above_zero) {
    if (!__mc_isfinite$(x) || x == 0)
        return x == 0 ? 1 : x < 0 ? 0 : x;
    return __mc_in_range$(x > 0 ? 1 : x >= -10 ? 4.5e-5 : x >= -80 ? least_above_zero : 0, __mc_most_power$(x));
}
real exp$(real x) { return __mc_power$(x, 1.8e-35); }
real exp2$(real x) { return __mc_power$(x, 8e-25); }
real expm1$(real x) { return __mc_odd$(x, 0, __mc_most_power$(x)); }
real sinh$(real x) { return __mc_odd$(x, 0, __mc_most_power$(fabs$(x))); }
real cosh$(real x) { return __mc_power$(fabs$(x), 1); }
real tanh$(real x) { return __mc_odd$(x, 0, 1); }
real erf$(real x) { return __mc_odd$(x, 0, 1); }
real erfc$(real x) { return x != x ? x : __mc_in_range$(0, x >= 0 ? 1 : 2); }
// No logarithm of a finite number is larger, even to the base 2.
real __mc_most_logarithm$(void) { return sizeof(real) == 4 ? 150 : sizeof(real) == 8 ? 1075 : 16446; }
real log$(real x) {
    if (!(x > 0) || x == 1 || __mc_isinf$(x))
        return x < 0 ? __mc_domain_error$() : x == 0 ? __mc_pole$(-1) : x == 1 ? 0 : x;
    return x > 1 ? __mc_between$(0x1p-70, x < __mc_most_logarithm$() ? x : __mc_most_logarithm$()) : __mc_between$(-__mc_most_logarithm$(), -0x1p-70);
}
real log2$(real x) { return log$(x); }
real log10$(real x) { return log$(x); }
real log1p$(real x) { return x <= -1 ? log$(x + 1) : x == __builtin_inf$() ? x : __mc_odd$(x, 0, __mc_most_logarithm$()); }
real asinh$(real x) { return __mc_isinf$(x) ? x : __mc_odd$(x, 0, __mc_most_logarithm$()); }
real acosh$(real x) { return x < 1 ? __mc_domain_error$() : log$(x); }
real atanh$(real x) { return fabs$(x) > 1 ? __mc_domain_error$() : fabs$(x) == 1 ? __mc_pole$(x) : __mc_odd$(x, 0, 50); }
real cbrt$(real x) { return __mc_isinf$(x) ? x : __mc_odd$(x, 0, fabs$(x) > 2 ? fabs$(x) : 2); }
real hypot$(real x, real y) {
    if (!__mc_isfinite$(x) || !__mc_isfinite$(y) || x == 0 || y == 0)
        return __mc_isinf$(x) || __mc_isinf$(y) ? __builtin_inf$() : fabs$(x) + fabs$(y);
    real larger = fabs$(x) > fabs$(y) ? fabs$(x) : fabs$(y);
    return __mc_in_range$(larger, larger * 2);
}

// glibc errs by less than one unit, so a power that is a small whole number comes out exactly.
real pow$(real x, real y) {
    if (y == 0 || x == 1 || y == 1)
        return y == 1 ? x : 1;
    if (!__mc_isfinite$(x) || !__mc_isfinite$(y) || x == 0)
        return __mc_errno = __mc_approximate_int(), __mc_approximate$();
    if (x < 0 && y != __mc_trunc(y))
        return __mc_domain_error$();
    if (x == 2 && y == __mc_trunc(y) && y >= 0 && y < 64)
        return 1ULL << (unsigned)y;
    if (y == 2 && x == __mc_trunc(x) && fabs$(x) < 4096)
        return (int)x * (int)x;
    _Bool grows = (fabs$(x) > 1) == (y > 0) && x != -1;
    real size = __mc_in_range$(grows, !grows ? 1 : fabs$(x) <= 1024 && y >= 0 && y <= 12 ? 0x1p121 : __builtin_inf$());
    return x < 0 && y / 2 != __mc_trunc(y / 2) ? -size : size;
}
real tgamma$(real x) { return __mc_errno = __mc_approximate_int(), __mc_approximate$(); }
// If neither factor has more than 12 significant bits, the product is exact, and so only the sum is rounded.
real fma$(real x, real y, real z) {
    if (x == __mc_trunc(x) && y == __mc_trunc(y) && fabs$(x) < 4096 && fabs$(y) < 4096 && __mc_isnormal$(z))
        return x * y + z;
    return __mc_errno = __mc_approximate_int(), __mc_approximate$();
}
real scalbln$(real x, long exponent) { return scalbn$(x, exponent < -99999 ? -99999 : exponent > 99999 ? 99999 : exponent); }
int ilogb$(real x) {
    if (x != 0 && __mc_isfinite$(x))
        return logb$(x);
    return __mc_errno = 33, __mc_isinf$(x) || __mc_choose() & 1 ? (x == 0 ? -0x7fffffff : 0x7fffffff) : -0x7fffffff - 1;
}

// The parts of a product or a quotient of complex numbers. gcc's own ways to scale them and to recover infinities
// from NaNs are not followed.
real __mc_product_part$(real a, real b, real c, real d, _Bool is_imaginary) {
    real x = a * c - b * d, y = a * d + b * c;
    return x != x && y != y ? __mc_approximate$() : is_imaginary ? y : x;
}
real __mc_quotient_part$(real a, real b, real c, real d, _Bool is_imaginary) {
    real part = is_imaginary ? b : a;
    return d == 0 && __mc_isnormal$(c) && __mc_isfinite$(a) && __mc_isnormal$(part / c) && __mc_isfinite$(b) ? part / c : __mc_approximate$();
}
