// `sscanf`, exactly. The place in the text is `__mc_scanned`, which is null between calls.

const unsigned char *__mc_scanned;

// The byte that a conversion of this width comes to next, or 0.
unsigned __mc_peek(const unsigned char *start, size_t width) {
    return __mc_object_offset(__mc_scanned) - __mc_object_offset(start) < width ? *__mc_scanned : 0;
}

void __mc_store_integer(void *target, unsigned bytes, unsigned long long value) {
    if (bytes == 1)
        *(unsigned char *)target = value;
    else if (bytes == 2)
        *(unsigned short *)target = value;
    else if (bytes == 4)
        *(unsigned *)target = value;
    else
        *(unsigned long long *)target = value;
}

// As in glibc, `0x` with no digit after it is 0.
_Bool __mc_scan_integer(char kind, size_t width, unsigned bytes, void *target, _Bool stores) {
    const unsigned char *start = __mc_scanned;
    unsigned base = kind == 'o' ? 8 : (kind | 32) == 'x' ? 16 : 10;
    _Bool is_negative = *start == '-', has_digit = 0, overflows = 0, is_signed = kind == 'd' || kind == 'i';
    __mc_scanned += is_negative || *start == '+';
    if ((kind == 'i' || base == 16) && __mc_peek(start, width) == '0') {
        __mc_scanned++, has_digit = 1;
        if ((__mc_peek(start, width) | 32) == 'x')
            __mc_scanned++, base = 16;
        else if (kind == 'i')
            base = 8;
    }
    unsigned long long value = 0, largest = (-1ULL >> (64 - 8 * bytes + is_signed)) + (is_signed && is_negative);
    for (;; __mc_scanned++, has_digit = 1) {
        unsigned c = __mc_peek(start, width), digit = c - 48 < 10 ? c - 48 : (c | 32) - 97 < 6 ? (c | 32) - 87 : 16;
        if (digit >= base)
            break;
        overflows |= value > (largest - digit) / base;
        value = value * base + digit;
    }
    if (has_digit && stores) {
        __mc_require(!overflows, "a call of sscanf on a number that is out of range");
        if (overflows)
            __mc_errno = __mc_approximate_int(), value = (unsigned long long)__mc_approximate_int() << 32 ^ (unsigned)__mc_approximate_int();
        __mc_store_integer(target, bytes, is_negative ? -value : value);
    }
    return has_digit;
}

// Libraries differ in how much they take of a number that breaks off, such as `1e+`.
_Bool __mc_scan_float(size_t width, unsigned bytes, void *target, _Bool stores) {
    char *end;
    if (width != -1UL || bytes == 16)
        __mc_unsupported("a float with a width, or a long double, in sscanf");
    double wide = 0;
    float narrow = 0;
    bytes == 8 ? (void)(wide = strtod(__mc_scanned, &end)) : (void)(narrow = strtof(__mc_scanned, &end));
    if (end == __mc_scanned)
        return 0;
    __mc_scanned = end;
    if ((*end | 32) == 'e' | (*end | 32) == 'p' | (*end | 32) == 'x' | (*end | 32) == 'i' | *end == '(' && __mc_approximate_int()) {
        __mc_scanned += strnlen(end, __mc_approximate_int() & 0x7fffffff);
        if (__mc_approximate_int())
            return 0;
    }
    if (stores)
        bytes == 8 ? (void)(*(double *)target = wide) : (void)(*(float *)target = narrow);
    return 1;
}

// `set` is what follows the `[`, and `end` its `]`.
_Bool __mc_is_in_set(unsigned c, const unsigned char *set, const unsigned char *end) {
    _Bool is_negated = *set == '^';
    for (const unsigned char *first = set += is_negated; set != end; set++) {
        _Bool is_range = *set == '-' && set != first && set + 1 != end && set[-1] <= set[1];
        if (is_range ? c >= set[-1] && c <= set[1] : c == *set)
            return !is_negated;
    }
    return is_negated;
}

_Bool __mc_scan_text(char kind, size_t width, char *target, _Bool stores) {
    const unsigned char *start = __mc_scanned, *set = __mc_cursor + 1;
    if (kind == '[') {
        __mc_cursor++, __mc_accept('^'), __mc_accept(']');
        for (; *__mc_cursor != ']'; __mc_cursor++)
            if (!*__mc_cursor)
                __mc_unsupported("a set without an end in a format");
    }
    size_t length = 0;
    for (unsigned c; (c = __mc_peek(start, kind == 'c' && width == -1UL ? 1 : width)); __mc_scanned++, length++) {
        if (kind == '[' ? !__mc_is_in_set(c, set, __mc_cursor) : kind == 's' && isspace(c))
            break;
        if (stores)
            target[length] = c;
    }
    if (stores && length && kind != 'c')
        target[length] = 0;
    return length;
}

int vsscanf(const unsigned char *text, const char *format, __builtin_va_list arguments) {
    unsigned taken = 0, stored = 0;
    _Bool has_ended = 0;
    strlen(text);
    for (__mc_scanned = text, __mc_cursor = format; *__mc_cursor; __mc_cursor++) {
        _Bool converts = __mc_accept('%'), stores = converts && !__mc_accept('*');
        size_t width = converts ? __mc_digits() : 0;
        unsigned bytes = converts ? __mc_modifier() : 0;
        unsigned char kind = *__mc_cursor;
        if (converts ? kind != 'c' && kind != '[' && kind != 'n' : isspace(kind))
            while (isspace(*__mc_scanned))
                __mc_scanned++;
        if (!converts && isspace(kind))
            continue;
        if (!(converts && kind == 'n') && (has_ended = !*__mc_scanned))
            break;
        if (!converts || kind == '%') {
            if (*__mc_scanned != kind)
                break;
            __mc_scanned++;
            continue;
        }
        void *target = stores ? __mc_pointer_argument(arguments, taken++) : 0;
        _Bool is_long = __mc_cursor[-1] == 'l';
        width = width ? width : -1UL;
        if (kind == 'n') {
            if (stores)
                __mc_store_integer(target, bytes, __mc_object_offset(__mc_scanned) - __mc_object_offset(text));
            continue;
        }
        if (!__mc_is_integer(kind) && !__mc_is_float(kind) && (is_long || (kind != 'c' && kind != 's' && kind != '[')))
            __mc_unsupported("a conversion other than of a number, a character or a word in scanf");
        if (__mc_is_integer(kind) ? !__mc_scan_integer(kind, width, bytes < 8 ? bytes : 8, target, stores)
            : __mc_is_float(kind) ? !__mc_scan_float(width, bytes == 16 ? 16 : is_long ? 8 : 4, target, stores)
            : !__mc_scan_text(kind, width, target, stores))
            break;
        stored += stores;
    }
    __mc_cursor = __mc_scanned = 0;
    __mc_spend(arguments);
    return has_ended && !stored ? -1U : stored;
}

int sscanf(const char *text, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vsscanf(text, format, arguments);
}
