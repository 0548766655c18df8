// <stdio.h>. Output succeeds and is lost; input is any bytes, and may end at any read.

char __mc_streams[3][216];
void *stdin = __mc_streams[0];
void *stdout = __mc_streams[1];
void *stderr = __mc_streams[2];

int putchar(int c) { return (unsigned char)c; }
int fputc(int c, void *stream) { return (unsigned char)c; }
int putc(int c, void *stream) { return (unsigned char)c; }
int fflush(void *stream) { return 0; }
void perror(const char *s) { s && strlen(s); }

size_t fwrite(const char *block, size_t size, size_t count, void *stream) {
    if (size == 0 || count == 0)
        return 0;
    block[0], block[size * count - 1];
    return count;
}

void *fopen(const char *path, const char *mode) {
    strlen(path), strlen(mode);
    if (__mc_choose() & 1)
        return __mc_errno = __mc_approximate_int(), (void *)0;
    return __mc_allocate(216);
}
int fclose(char *stream) { return *stream, 0; }
int fgetc(char *stream) { return *stream, getchar(); }
int getc(char *stream) { return *stream, getchar(); }

size_t fread(char *block, size_t size, size_t count, char *stream) {
    __mc_assuming("files and standard input hold any bytes");
    size_t bytes = __mc_choose();
    __VERIFIER_assume(bytes <= size * count);
    *stream, __VERIFIER_nondet_memory(block, bytes);
    return size ? bytes / size : 0;
}

char *fgets(char *line, int room, char *stream) {
    unsigned length = 0;
    for (int c = 0; (int)(length + 1) < room && c != '\n' && (c = fgetc(stream)) >= 0;)
        line[length++] = c;
    if (room < 1 || (length == 0 && room > 1))
        return 0;
    line[length] = 0;
    return line;
}

int getchar(void) {
    __mc_assuming("files and standard input hold any bytes");
    int c = __mc_choose();
    __VERIFIER_assume(c >= -1 && c <= 255);
    return c;
}

// Each conversion fails or stores any value.
int vfscanf(char *stream, const char *format, __builtin_va_list given) {
    __mc_assuming("files and standard input hold any bytes");
    __builtin_va_list arguments;
    __builtin_va_copy(arguments, given);
    unsigned stored = (*stream, 0);
    for (; *format; format++) {
        if (*format != '%' || *++format == '%')
            continue;
        if (*format == '*')
            __mc_unsupported("a suppressed conversion in scanf");
        size_t width = __mc_count(&format, &arguments), bytes = __mc_integer_size(&format), length = __mc_choose();
        if (__mc_choose() & 1)
            return stored || __mc_choose() & 1 ? stored : -1U;
        char kind = *format, *target = __builtin_va_arg(arguments, char *);
        if (kind == 'd' || kind == 'i' || kind == 'u' || kind == 'o' || (kind | 32) == 'x') {
            __VERIFIER_nondet_memory(target, bytes);
        } else if (kind == 'e' || kind == 'f' || kind == 'g') {
            __VERIFIER_nondet_memory(target, format[-1] == 'l' ? 8 : 4);
        } else if (kind == 'c' && format[-1] != 'l') {
            __VERIFIER_nondet_memory(target, width ? width : 1);
        } else if (kind == 's' && format[-1] != 'l') {
            __VERIFIER_assume(length >= 1 && (width == 0 || length <= width));
            for (size_t i = 0; i < length; i++)
                __VERIFIER_assume(!isspace(target[i] = __mc_choose()));
            target[length] = 0;
        } else {
            __mc_unsupported("a conversion other than of a number, a character or a word in scanf");
        }
        stored++;
    }
    return stored;
}

int fscanf(void *stream, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(stream, format, arguments);
}

int scanf(const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(stdin, format, arguments);
}

// Writes `count` copies of the byte at `length`, as far as there is room, and gives the new length.
size_t __mc_put(char *out, size_t room, size_t length, char byte, size_t count) {
    for (; count; count--, length++)
        if (length + 1 < room)
            out[length] = byte;
    return length;
}

// Stands for the text of a float or a pointer: up to `most` bytes, padded to the width.
size_t __mc_any_text(char *out, size_t room, size_t length, size_t width, size_t most) {
    size_t size = (unsigned)__mc_approximate_int();
    __VERIFIER_assume(size >= 1 && size >= width && (size <= most || size == width));
    if (length + 1 < room)
        __VERIFIER_nondet_memory(out + length, size < room - length ? size : room - length);
    return length + size;
}

// Reads a width or a precision.
int __mc_count(const char **format, __builtin_va_list *arguments) {
    if (**format == '*')
        return ++*format, __builtin_va_arg(*arguments, int);
    unsigned count = 0;
    while (**format - 48U < 10)
        count = count * 10 + (*(*format)++ - 48U);
    return count;
}

// Reads a length modifier.
unsigned __mc_integer_size(const char **format) {
    unsigned bytes = 4;
    for (char c; (c = **format) == 'h' || c == 'l' || c == 'z' || c == 't' || c == 'j'; ++*format)
        bytes = c == 'h' ? bytes / 2 : c == 'j' || (*format)[-1] == 'l' ? 8 : sizeof(long);
    return bytes;
}

int vsnprintf(char *out, size_t room, const char *format, __builtin_va_list given) {
    __builtin_va_list arguments;
    __builtin_va_copy(arguments, given);
    size_t length = 0;
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            length = __mc_put(out, room, length, *format, 1);
            continue;
        }
        _Bool left = 0, zeros = 0, prefixed = 0;
        char sign = 0, digits[24];
        for (; *format == '-' || *format == '0' || *format == '+' || *format == ' ' || *format == '#'; format++) {
            left |= *format == '-', zeros |= *format == '0', prefixed |= *format == '#';
            sign = *format == '+' || (*format == ' ' && !sign) ? *format : sign;
        }
        unsigned width = __mc_count(&format, &arguments);
        if ((int)width < 0)
            left = 1, width = -width;
        int precision = *format == '.' ? format++, __mc_count(&format, &arguments) : -1;
        unsigned bytes = __mc_integer_size(&format);
        const char *text = digits + sizeof digits;
        size_t size = 0, leading = 0;
        char kind = *format;
        if (kind == 's' && format[-1] != 'l') {
            text = __builtin_va_arg(arguments, const char *);
            size = strnlen(text, precision < 0 ? -1UL : precision), sign = 0;
        } else if (kind == 'c' && format[-1] != 'l') {
            digits[0] = __builtin_va_arg(arguments, int);
            text = digits, size = 1, sign = 0;
        } else if (kind == 'p' || (kind | 32) == 'e' || (kind | 32) == 'f' || (kind | 32) == 'g') {
            kind == 'p' ? (void)__builtin_va_arg(arguments, void *) : (void)__builtin_va_arg(arguments, double);
            size_t most = kind == 'p' ? 19 : (kind | 32) == 'f' ? 311 : 8;
            length = __mc_any_text(out, room, length, width, most + (precision < 0 ? 6 : precision));
            continue;
        } else if (!prefixed && (kind == 'd' || kind == 'i' || kind == 'u' || kind == 'o' || (kind | 32) == 'x')) {
            unsigned long long mask = -1ULL >> (64 - 8 * bytes);
            unsigned long long value = mask & (bytes == 8 ? __builtin_va_arg(arguments, long long) : __builtin_va_arg(arguments, int));
            if (kind != 'd' && kind != 'i')
                sign = 0;
            else if (value > mask / 2)
                sign = '-', value = -value & mask;
            for (unsigned base = kind == 'o' ? 8 : (kind | 32) == 'x' ? 16 : 10; value; value /= base, size++)
                *(char *)--text = value % base + (value % base < 10 ? 48U : kind - 33U);
            size_t least = precision >= 0 ? precision : zeros && !left && width > 1 ? width - (sign != 0) : 1;
            leading = least > size ? least - size : 0;
        } else {
            __mc_unsupported("this conversion in sprintf");
        }
        size_t used = (sign != 0) + leading + size, padding = width > used ? width - used : 0;
        length = __mc_put(out, room, length, ' ', left ? 0 : padding);
        length = __mc_put(out, room, length, sign, sign != 0);
        length = __mc_put(out, room, length, '0', leading);
        for (size_t i = 0; i < size; i++)
            length = __mc_put(out, room, length, text[i], 1);
        length = __mc_put(out, room, length, ' ', left ? padding : 0);
    }
    if (room)
        out[length < room ? length : room - 1] = 0;
    return length;
}
int vsprintf(char *out, const char *format, __builtin_va_list arguments) { return vsnprintf(out, -1UL, format, arguments); }

int snprintf(char *out, size_t room, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vsnprintf(out, room, format, arguments);
}

int sprintf(char *out, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vsnprintf(out, -1UL, format, arguments);
}
