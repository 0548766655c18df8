// The text that `printf` and its kin make. The lowering reads a literal format itself, and calls a `__mc_put_*` for
// each piece; `__mc_format` does the same for any other format.
//
// The flags are 1 for `-`, 2 for `0`, 4 for `+`, 8 for a space and 16 for `#`. A negative precision is none.

// The text under way. Without room it is only measured.
char *__mc_out;
size_t __mc_room;
size_t __mc_length;
// How many bytes it can take before it runs into something that it was made from.
size_t __mc_clearance;

void __mc_begin_text(char *out, size_t room) {
    __mc_out = out, __mc_length = 0;
    __mc_clearance = __mc_room = room < -1UL >> 1 ? room : -1UL >> 1;
}

int __mc_end_text(void) {
    if (__mc_room) {
        size_t last = __mc_length < __mc_room ? __mc_length : __mc_room - 1;
        __mc_out[last] = 0;
        __mc_require(last < __mc_clearance, "a call of sprintf or snprintf whose output overlaps its input");
    }
    __mc_out = 0;
    return __mc_length > 0x7fffffff ? __mc_errno = 75, -1U : __mc_length;
}

// How many of `count` more bytes fit before the terminator.
size_t __mc_fitting(size_t count) {
    size_t left = __mc_length < __mc_room ? __mc_room - __mc_length - 1 : 0;
    return count < left ? count : left;
}

void __mc_put_copies(char byte, size_t count) {
    size_t fitting = __mc_fitting(count);
    if (fitting)
        __mc_fill(__mc_out + __mc_length, byte, fitting);
    __mc_length += count;
}

void __mc_put_bytes(const char *text, size_t count) {
    size_t fitting = __mc_fitting(count);
    if (fitting)
        __mc_copy(__mc_out + __mc_length, text, fitting);
    __mc_length += count;
}

void __mc_note_source(const char *text, size_t count) {
    if (__mc_room && __mc_overlap(__mc_out, __mc_clearance, text, count)) {
        size_t from = __mc_object_offset(text), to = __mc_object_offset(__mc_out);
        __mc_clearance = from > to ? from - to : 0;
    }
}

void __mc_pad(unsigned flags, int width, size_t used, _Bool is_after) {
    unsigned size = width < 0 ? -(unsigned)width : width;
    if ((flags & 1 || width < 0) == is_after && size > used)
        __mc_put_copies(' ', size - used);
}

void __mc_put_string(unsigned flags, int width, int precision, const char *text) {
    size_t most = precision < 0 ? -1UL : precision, size = strnlen(text, most);
    __mc_note_source(text, size + (size < most));
    __mc_pad(flags, width, size, 0), __mc_put_bytes(text, size), __mc_pad(flags, width, size, 1);
}

void __mc_put_character(unsigned flags, int width, int c) {
    __mc_pad(flags, width, 1, 0), __mc_put_copies(c, 1), __mc_pad(flags, width, 1, 1);
}

// It has no loop, so that a text that is only measured has none either.
unsigned __mc_count_digits(unsigned long long value, unsigned base) {
    if (value == 0)
        return 0;
    if (base != 10)
        return base == 8 ? (66U - __builtin_clzll(value)) / 3 : (67U - __builtin_clzll(value)) / 4;
    return 1U + (value >= 10) + (value >= 100) + (value >= 1000) + (value >= 10000) + (value >= 100000)
        + (value >= 1000000) + (value >= 10000000) + (value >= 100000000) + (value >= 1000000000)
        + (value >= 10000000000) + (value >= 100000000000) + (value >= 1000000000000) + (value >= 10000000000000)
        + (value >= 100000000000000) + (value >= 1000000000000000) + (value >= 10000000000000000)
        + (value >= 100000000000000000) + (value >= 1000000000000000000) + (value >= 10000000000000000000U);
}

void __mc_put_integer(unsigned flags, int width, int precision, char kind, unsigned bytes, unsigned long long value) {
    unsigned long long mask = -1ULL >> (64 - 8 * bytes);
    char sign = 0;
    value &= mask;
    if ((kind == 'd' || kind == 'i') && value > mask / 2)
        sign = '-', value = -value & mask;
    else if (kind == 'd' || kind == 'i')
        sign = flags & 4 ? '+' : flags & 8 ? ' ' : 0;
    unsigned base = kind == 'o' ? 8 : (kind | 32) == 'x' ? 16 : 10, digits = __mc_count_digits(value, base);
    size_t prefix = flags & 16 && base == 16 && value ? 2 : sign != 0, size = precision < 0 ? 1 : precision;
    if (size <= digits)
        size = digits + (flags & 16 && base == 8);
    if (precision < 0 && (flags & 3) == 2 && width > 0 && width > prefix + size)
        size = width - prefix;
    __mc_pad(flags, width, prefix + size, 0);
    if (prefix)
        __mc_put_copies(sign ? sign : '0', 1);
    if (prefix == 2)
        __mc_put_copies(kind, 1);
    if (size > digits)
        __mc_put_copies('0', size - digits);
    size_t fitting = __mc_fitting(digits);
    // The last digit comes first. The count is the type's, since a bounded search unrolls a constant one at once.
    for (unsigned i = 0; __mc_room && i < 3 * bytes; i++, value /= base) {
        unsigned place = digits - 1 - i, digit = value % base & 15;
        if (place < fitting)
            __mc_out[__mc_length + place] = digit + (base == 16 & digit >= 10) * (kind - 81U) + 48;
    }
    __mc_length += digits;
    __mc_pad(flags, width, prefix + size, 1);
}

// Stands for the text of a float, of a pointer or of `%m`, by any bytes up to the longest that it can be.
void __mc_put_any(int width, int precision, char kind, _Bool is_long) {
    size_t most = (kind | 32) == 'f' ? (is_long ? 4935 : 311) : (kind | 32) == 'a' ? 27 : kind == 'm' ? 64 : 8 + is_long;
    most = kind == 'p' ? 19 + (precision < 0 ? 0U : precision) : most + (precision < 0 ? 6U : precision);
    size_t least = width < 0 ? -(unsigned)width : width, size = (unsigned)__mc_approximate_int();
    __VERIFIER_assume((size >= 1 || kind == 'm') && size >= least && (size <= most || size == least));
    size_t fitting = __mc_fitting(size);
    if (fitting)
        __VERIFIER_nondet_memory(__mc_out + __mc_length, fitting);
    __mc_length += size;
}

// `%f` is exact below 2^32 and for up to nine places, unless the scaled fraction is inexact and close to a tie.
void __mc_put_double(unsigned flags, int width, int precision, char kind, double value) {
    unsigned places = precision < 0 ? 6 : precision, scale = 1;
    if ((kind | 32) != 'f' || places > 9 || flags & 16 || !__mc_room || !(fabs(value) < 0x1p32))
        return __mc_put_any(width, precision, kind, 0);
    for (unsigned i = 0; i < 9; i++)
        scale *= i < places ? 10 : 1;
    double size = places ? fabs(value) : __mc_rint(fabs(value)), fraction = size - __mc_trunc(size), scaled = fraction * scale;
    if ((float)fraction != fraction && fabs(scaled - __mc_trunc(scaled) - 0.5) < 1e-6)
        return __mc_put_any(width, precision, kind, 0);
    unsigned rest = __mc_rint(scaled);
    unsigned long long whole = (unsigned long long)size + (rest == scale);
    char sign = __mc_is_negative(value) ? '-' : flags & 4 ? '+' : flags & 8 ? ' ' : 0;
    size_t used = (sign != 0) + (whole ? __mc_count_digits(whole, 10) : 1) + (places ? places + 1 : 0);
    _Bool has_zeros = (flags & 3) == 2 && width > 0 && width > used;
    __mc_pad(flags, has_zeros ? 0 : width, used, 0);
    __mc_put_copies(sign, sign != 0), __mc_put_copies('0', has_zeros ? width - used : 0);
    __mc_put_integer(0, 0, -1, 'u', 8, whole);
    if (places)
        __mc_put_copies('.', 1), __mc_put_integer(0, 0, places, 'u', 4, rest == scale ? 0 : rest);
    __mc_pad(flags, width, used, 1);
}

// The rest of the format under way. It is null between calls, so that it keeps no block reachable.
const char *__mc_cursor;

_Bool __mc_accept(char c) { return *__mc_cursor == c && (__mc_cursor++, 1); }
_Bool __mc_is_integer(char kind) { return kind == 'd' | kind == 'i' | kind == 'u' | kind == 'o' | (kind | 32) == 'x'; }
_Bool __mc_is_float(char kind) { return (kind | 32) == 'a' | (kind | 32U) - 'e' < 3; }

unsigned __mc_digits(void) {
    unsigned count = 0;
    while (*__mc_cursor - 48U < 10)
        count = count * 10 + (*__mc_cursor++ - 48U);
    return count;
}

// Reads a length modifier, and gives the size of an integer that has it; 16 for `L`.
unsigned __mc_modifier(void) {
    if (__mc_accept('h'))
        return __mc_accept('h') ? 1 : 2;
    if (__mc_accept('l'))
        return __mc_accept('l') ? 8 : sizeof(long);
    if (__mc_accept('z') || __mc_accept('t'))
        return sizeof(long);
    return __mc_accept('j') || __mc_accept('q') ? 8 : __mc_accept('L') ? 16 : 4;
}

// How many arguments the format has taken in turn, and a bit for each that it has named as in `%2$s`.
unsigned __mc_taken;
unsigned long long __mc_named;

// Reads the `2$` of a conversion or of a `*`. Gives 0 if there is none.
unsigned __mc_position(void) {
    const char *start = __mc_cursor;
    unsigned position = __mc_digits();
    if (position == 0 || !__mc_accept('$'))
        return __mc_cursor = start, 0;
    if (position > 64)
        __mc_unsupported("a format that names more than 64 arguments");
    __mc_named |= 1ULL << (position - 1);
    return position;
}
unsigned __mc_index(unsigned position) { return position ? position - 1 : __mc_taken++; }

int __mc_int_argument(__builtin_va_list list, unsigned index) { return __mc_argument(list, index, 0); }
long long __mc_long_argument(__builtin_va_list list, unsigned index) { return __mc_argument(list, index, 0LL); }
double __mc_double_argument(__builtin_va_list list, unsigned index) { return __mc_argument(list, index, 0.0); }
long double __mc_long_double_argument(__builtin_va_list list, unsigned index) { return __mc_argument(list, index, 0.0L); }
void *__mc_pointer_argument(__builtin_va_list list, unsigned index) { return __mc_argument(list, index, (void *)0); }
// A function that was given a list has used it up.
void __mc_spend(__builtin_va_list list) { __builtin_va_end(list); }

int __mc_count(__builtin_va_list arguments) {
    return __mc_accept('*') ? __mc_int_argument(arguments, __mc_index(__mc_position())) : __mc_digits();
}

// Reads what follows a `%`, up to its last byte.
void __mc_convert(__builtin_va_list arguments, _Bool makes_text) {
    unsigned position = __mc_position(), flags = 0;
    for (char c; (c = *__mc_cursor) == '-' | c == '0' | c == '+' | c == ' ' | c == '#' | c == '\''; __mc_cursor++)
        flags |= (c == '-') | (c == '0') * 2U | (c == '+') * 4U | (c == ' ') * 8U | (c == '#') * 16U;
    int width = __mc_count(arguments), precision = __mc_accept('.') ? __mc_count(arguments) : -1;
    unsigned bytes = __mc_modifier();
    char kind = *__mc_cursor;
    _Bool is_wide = __mc_cursor[-1] == 'l';
    __mc_output(width), __mc_output(precision);
    if (kind == '%') {
        if (makes_text)
            __mc_put_copies('%', 1);
    } else if (kind == 's' && !is_wide) {
        const char *text = __mc_pointer_argument(arguments, __mc_index(position));
        makes_text ? __mc_put_string(flags, width, precision, text) : (void)strnlen(text, precision < 0 ? -1UL : precision);
    } else if (kind == 'c' && !is_wide) {
        int c = __mc_int_argument(arguments, __mc_index(position));
        if (!__mc_room)
            __mc_output(c);
        if (makes_text)
            __mc_put_character(flags, width, c);
    } else if (__mc_is_integer(kind)) {
        unsigned index = __mc_index(position);
        long long value = bytes < 8 ? __mc_int_argument(arguments, index) : __mc_long_argument(arguments, index);
        __mc_output(value);
        if (makes_text)
            __mc_put_integer(flags, width, precision, kind, bytes < 8 ? bytes : 8, value);
    } else if (__mc_is_float(kind) || kind == 'p' || kind == 'm') {
        _Bool is_long = bytes == 16 || (is_wide && __mc_cursor[-2] == 'l');
        if (kind == 'p')
            __mc_output(__mc_pointer_argument(arguments, __mc_index(position)));
        else if (kind != 'm' && is_long)
            __mc_output(__mc_long_double_argument(arguments, __mc_index(position)));
        else if (kind != 'm')
            __mc_output(__mc_double_argument(arguments, __mc_index(position)));
        if (makes_text)
            __mc_put_any(width, precision, kind, is_long);
    } else {
        __mc_require(kind == 'n' | (kind | 32) == 's' | (kind | 32) == 'c' | (kind | 32) == 'b' | kind == 'I' | kind == 'Z',
            "an invalid conversion in a format");
        __mc_unsupported("`%n`, a wide character or an unknown conversion in a format");
    }
}

void __mc_format(const char *format, __builtin_va_list arguments, _Bool makes_text) {
    __mc_taken = __mc_named = 0;
    if (!makes_text)
        __mc_room = 0;
    for (__mc_cursor = format; *__mc_cursor; __mc_cursor++) {
        if (__mc_accept('%'))
            __mc_convert(arguments, makes_text);
        else if (makes_text)
            __mc_put_bytes(__mc_cursor, 1);
    }
    __mc_note_source(format, __mc_object_offset(__mc_cursor) - __mc_object_offset(format) + 1);
    __mc_require(!__mc_named || (!__mc_taken && !(__mc_named & (__mc_named + 1))),
        "a format that names some of its arguments and not others");
    __mc_cursor = 0;
    __mc_spend(arguments);
}

void __mc_format_these(const char *format, _Bool makes_text, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, makes_text);
    __mc_format(format, arguments, makes_text);
}

int vasprintf(char **result, const char *format, __builtin_va_list arguments) {
    __builtin_va_list again;
    __builtin_va_copy(again, arguments);
    __mc_begin_text(0, 0), __mc_format(format, arguments, 1);
    int length = __mc_end_text();
    char *text = length < 0 ? 0 : malloc(length + 1UL);
    if (!text)
        return -1;
    __mc_begin_text(text, length + 1UL), __mc_format(format, again, 1);
    return *result = text, __mc_end_text(), length;
}

int asprintf(char **result, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vasprintf(result, format, arguments);
}
