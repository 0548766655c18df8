// The streams of <stdio.h>. Output is lost, input is any bytes, and each operation may fail.
//
// A stream is an object of the size of glibc's, whose first word has its indicators: 0x10 for the end of the file and
// 0x20 for an error. Word 28 has its descriptor, once that is asked for.
// `__mc_unchecked_F` stands for `F` where the program cannot tell that it failed.

int __mc_streams[3][54];
void *stdin = __mc_streams[0];
void *stdout = __mc_streams[1];
void *stderr = __mc_streams[2];

// The standard streams outlive `fclose`, so they have a bit each here.
unsigned __mc_closed;
unsigned __mc_standard_bit(int *stream) {
    return (stream == __mc_streams[0]) | (stream == __mc_streams[1]) * 2U | (stream == __mc_streams[2]) * 4U;
}

void __mc_use_standard(unsigned bit) {
    if (__mc_links("fclose"))
        __mc_require(!(__mc_closed & bit), "a use of a standard stream that is closed");
}

void __mc_use(int *stream) {
    *stream;
    if (__mc_links("fclose") && __mc_closed)
        __mc_use_standard(__mc_standard_bit(stream));
}

// Leaves the traces of an operation's outcome. A write to a descriptor has no stream.
_Bool __mc_outcome(_Bool fails, int *stream) {
    if (__mc_links("__errno_location") && (fails || __mc_choose() & 1))
        __mc_set_errno();
    if (__mc_links("__mc_indicators") && fails && stream)
        *stream |= 0x20;
    return fails;
}
_Bool __mc_print_outcome(_Bool fails) { return __mc_outcome(fails, __mc_streams[1]); }

// A read gave less than it was asked for. Only an error says so through `errno`, but the end of the file may set it too.
void __mc_end_input(int *stream) {
    if (!__mc_links("__mc_indicators"))
        __mc_outcome(0, stream);
    else if (!__mc_outcome(__mc_choose() & 1, stream))
        *stream |= 0x10;
}

int __mc_indicators(int *stream) { return __mc_use(stream), *stream; }
int feof(int *stream) { return __mc_any_nonzero(__mc_indicators(stream) & 0x10); }
int ferror(int *stream) { return __mc_any_nonzero(__mc_indicators(stream) & 0x20); }
void clearerr(int *stream) { __mc_use(stream), *stream = 0; }

void *fopen(const char *path, const char *mode) {
    strlen(path), strlen(mode);
    __mc_require(*mode == 'r' || *mode == 'w' || *mode == 'a', "a call of fopen with an invalid mode");
    if (__mc_outcome(__mc_choose() & 1, 0))
        return 0;
    int *stream = __mc_allocate(sizeof *__mc_streams);
    __mc_fill(stream, 0, sizeof *__mc_streams), stream[28] = -1;
    return stream;
}

// The stream is gone even if the call fails.
int fclose(int *stream) {
    __mc_use(stream);
    __mc_closed |= __mc_standard_bit(stream);
    __mc_release(stream);
    return -__mc_outcome(__mc_choose() & 1, 0);
}

void __mc_unchecked_fflush(int *stream) {
    if (stream)
        __mc_use(stream);
}
int fflush(int *stream) {
    __mc_unchecked_fflush(stream);
    if (!(__mc_choose() & 1))
        return __mc_outcome(0, stream);
    return -__mc_outcome(1, stream || !__mc_links("__mc_indicators") ? stream : __mc_any_stream());
}
int *__mc_any_stream(void) {
    if (__mc_links("fopen"))
        __mc_unsupported("a failure of fflush(NULL) in a program that opens files and calls ferror or feof");
    return __mc_streams[1 + (__mc_choose() & 1)];
}

void __mc_unchecked_fputc(int c, int *stream) { __mc_use(stream), __mc_output(c); }
void __mc_unchecked_putc(int c, int *stream) { __mc_use(stream), __mc_output(c); }
void __mc_unchecked_putchar(int c) { __mc_use_standard(2), __mc_output(c); }
int fputc(int c, int *stream) { return __mc_unchecked_fputc(c, stream), __mc_outcome(__mc_choose() & 1, stream) ? -1 : c & 255; }
int putc(int c, int *stream) { return __mc_unchecked_putc(c, stream), __mc_outcome(__mc_choose() & 1, stream) ? -1 : c & 255; }
int putchar(int c) { return __mc_unchecked_putchar(c), __mc_print_outcome(__mc_choose() & 1) ? -1 : c & 255; }

void __mc_unchecked_perror(const char *s) { __mc_use_standard(4), s && strlen(s); }
void perror(const char *s) { __mc_unchecked_perror(s), __mc_outcome(__mc_choose() & 1, __mc_streams[2]); }

// A product that does not fit is larger than any object.
size_t __mc_product(size_t size, size_t count) {
    size_t bytes;
    return __builtin_mul_overflow(size, count, &bytes) ? -1UL : bytes;
}

void __mc_unchecked_fwrite(const char *block, size_t size, size_t count, int *stream) {
    __mc_use(stream);
    if (size && count) {
        size_t bytes = __mc_product(size, count);
        block[0], block[__mc_last(bytes)];
        __mc_output_bytes(block, bytes);
    }
    __mc_require(block, "a null pointer as an argument of fwrite");
}
size_t fwrite(const char *block, size_t size, size_t count, int *stream) {
    __mc_unchecked_fwrite(block, size, count, stream);
    if (size == 0 || count == 0)
        return 0;
    if (!__mc_outcome(__mc_choose() & 1, stream))
        return count;
    size_t written = __mc_choose();
    return written < count ? written : 0;
}

size_t fread(char *block, size_t size, size_t count, int *stream) {
    __mc_assuming("files and standard input hold any bytes");
    __mc_use(stream);
    if (__mc_links("ungetc"))
        __mc_refuse_pushed_byte(stream);
    size_t wanted = __mc_product(size, count), missing = __mc_choose();
    size_t bytes = missing < wanted ? wanted - missing : 0;
    __VERIFIER_nondet_memory(block, bytes);
    if (bytes == wanted)
        return __mc_outcome(0, stream), size ? count : 0;
    return __mc_end_input(stream), bytes / size;
}

int __mc_read_byte(int c, int *stream) {
    __mc_assuming("files and standard input hold any bytes");
    __VERIFIER_assume(c >= -1 && c <= 255);
    if (__mc_links("ungetc") && stream[29])
        c = stream[29] & 255, stream[29] = 0;
    if (c < 0)
        __mc_end_input(stream);
    return c;
}
int fgetc(int *stream) { return __mc_use(stream), __mc_outcome(0, 0), __mc_read_byte(__mc_choose(), stream); }
int getc(int *stream) { return __mc_use(stream), __mc_outcome(0, 0), __mc_read_byte(__mc_choose(), stream); }
int getchar(void) { return __mc_use_standard(1), __mc_outcome(0, 0), __mc_read_byte(__mc_choose(), __mc_streams[0]); }

// After an error the line has what was read so far, without a terminator.
char *fgets(char *line, int room, int *stream) {
    __mc_use(stream), __mc_outcome(0, 0);
    unsigned length = 0;
    int c = 0;
    while ((int)(length + 1) < room && c != '\n' && (c = __mc_read_byte(__mc_choose(), stream)) >= 0)
        line[length++] = c;
    if (room < 1 || (c < 0 && length == 0))
        return 0;
    if (c < 0 && (__mc_links("__mc_indicators") ? *stream & 0x20 : __mc_choose() & 1))
        return 0;
    line[length] = 0;
    return line;
}

int *__mc_stdin(void) { return __mc_streams[0]; }
void __mc_begin_scan(int *stream) {
    __mc_assuming("files and standard input hold any bytes"), __mc_use(stream);
    if (__mc_links("ungetc"))
        __mc_refuse_pushed_byte(stream);
}

// A number that is out of range sets `errno`, although its conversion counts.
int __mc_end_scan(int *stream, unsigned stored) {
    _Bool gives_eof = stored == 0 && __mc_choose() & 1;
    if (gives_eof || (__mc_links("__mc_indicators") && __mc_choose() & 1))
        __mc_end_input(stream);
    else
        __mc_outcome(0, stream);
    return gives_eof ? -1U : stored;
}

void __mc_scan_word(char *target, size_t width) {
    size_t length = __mc_choose();
    __VERIFIER_assume(length >= 1 && (width == 0 || length <= width));
    for (size_t i = 0; i < length; i++)
        __VERIFIER_assume(!isspace((unsigned char)(target[i] = __mc_choose())));
    target[length] = 0;
}

// Each conversion fails or stores any value. `lower/scanning.rs` does the same for a literal format.
int vfscanf(int *stream, const char *format, __builtin_va_list arguments) {
    __mc_begin_scan(stream);
    unsigned stored = 0;
    for (__mc_cursor = format; *__mc_cursor; __mc_cursor++) {
        if (*__mc_cursor != '%' || __mc_accept('%') && *__mc_cursor == '%')
            continue;
        _Bool stores = !__mc_accept('*');
        size_t width = __mc_digits(), bytes = __mc_modifier();
        char kind = *__mc_cursor, *target = stores ? __mc_pointer_argument(arguments, stored) : 0;
        __mc_require(kind, "an invalid conversion in a format");
        if (!kind || __mc_choose() & 1)
            break;
        if (!stores && kind != '[')
            continue;
        if (__mc_is_integer(kind)) {
            __VERIFIER_nondet_memory(target, bytes > 8 ? 8 : bytes);
        } else if (__mc_is_float(kind)) {
            __VERIFIER_nondet_memory(target, bytes > 8 ? 10 : __mc_cursor[-1] == 'l' ? 8 : 4);
        } else if (kind == 'c' && __mc_cursor[-1] != 'l') {
            __VERIFIER_nondet_memory(target, width ? width : 1);
        } else if (kind == 's' && __mc_cursor[-1] != 'l') {
            __mc_scan_word(target, width);
        } else {
            __mc_unsupported("a conversion other than of a number, a character or a word in scanf");
        }
        stored++;
    }
    __mc_cursor = 0;
    __mc_spend(arguments);
    return __mc_end_scan(stream, stored);
}
int vscanf(const char *format, __builtin_va_list arguments) { return vfscanf(__mc_stdin(), format, arguments); }

int fscanf(int *stream, const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(stream, format, arguments);
}

int scanf(const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(__mc_stdin(), format, arguments);
}

void *__mc_new_stream(void) { return fopen("", "r"); }
void *tmpfile(void) { return __mc_new_stream(); }
void *fdopen(int descriptor, const char *mode) { return __mc_output(descriptor), fopen("", mode); }
void *freopen(const char *path, const char *mode, int *stream) {
    __mc_use(stream), strlen(mode), path && strlen(path);
    if (__mc_outcome(__mc_choose() & 1, 0))
        return fclose(stream), (void *)0;
    return stream[0] = stream[29] = 0, stream;
}
int fileno(int *stream) {
    __mc_use(stream);
    if (__mc_standard_bit(stream))
        return __mc_standard_bit(stream) >> 1;
    if (stream[28] < 0)
        stream[28] = __mc_choose() & 0x7fffffff;
    return stream[28];
}

// A buffer that a stream is given holds any bytes from then on.
int setvbuf(int *stream, char *buffer, int mode, size_t size) {
    __mc_use(stream);
    if (buffer && mode != 2)
        __mc_assuming("a buffer that is given to setvbuf or setbuf outlives its stream, and nothing else uses it");
    return mode + 0U > 2 || __mc_choose() & 1 ? -1 : 0;
}
void setbuf(int *stream, char *buffer) { setvbuf(stream, buffer, 0, 0); }
void setlinebuf(int *stream) { __mc_use(stream); }
void flockfile(int *stream) { __mc_use(stream); }
void funlockfile(int *stream) { __mc_use(stream); }

int fseeko(int *stream, long long offset, int origin) {
    __mc_use(stream), __mc_output(offset);
    if (__mc_outcome(origin + 0U > 2 || __mc_choose() & 1, 0))
        return -1;
    return *stream &= ~0x10, stream[29] = 0;
}
int fseek(int *stream, long offset, int origin) { return fseeko(stream, offset, origin); }
void rewind(int *stream) { fseeko(stream, 0, 0), *stream = 0; }
long ftell(int *stream) { return __mc_use(stream), __mc_amount(-1UL); }
long ftello(int *stream) { return ftell(stream); }
int fgetpos(int *stream, long *position) { return ftell(stream) < 0 ? -1 : (__mc_fill(position, 0, sizeof(long) + 8), 0); }
int fsetpos(int *stream, const long *position) { return fseeko(stream, *position, 0); }

// Word 29 of a stream holds a byte that was pushed back, plus 256.
int ungetc(int c, int *stream) {
    __mc_use(stream);
    if (c == -1)
        return -1;
    if (stream[29])
        __mc_unsupported("a second byte that is pushed back to a stream");
    return *stream &= ~0x10, stream[29] = 256 | (c & 255), c & 255;
}
void __mc_refuse_pushed_byte(int *stream) {
    if (__mc_links("ungetc") && stream[29])
        __mc_unsupported("a call of fread or scanf after ungetc");
}

// glibc allocates before it reads, and a block that it makes or grows may be larger than the line needs.
long getdelim(char **line, size_t *room, int delimiter, int *stream) {
    __mc_use(stream), __mc_refuse_pushed_byte(stream);
    __mc_assuming("files and standard input hold any bytes");
    size_t length = __mc_choose() & -1UL >> 2, size = length + 1 + (__mc_choose() & -1UL >> 2);
    if (!*line || *room <= length) {
        char *grown = realloc(*line, size);
        if (!grown)
            return __mc_outcome(1, stream), -1;
        *line = grown, *room = size;
    }
    if (length == 0)
        return __mc_end_input(stream), -1;
    char *text = *line;
    for (size_t i = 0; i < length; i++) {
        text[i] = __mc_choose();
        __VERIFIER_assume(i + 1 == length | text[i] != (char)delimiter);
    }
    if (text[length - 1] != (char)delimiter)
        __mc_end_input(stream);
    return text[length] = 0, length;
}
long getline(char **line, size_t *room, int *stream) { return getdelim(line, room, '\n', stream); }

// What glibc's inline functions call. They find every buffer empty, since a stream's pointers are null.
long __getdelim(char **line, size_t *room, int delimiter, int *stream) { return getdelim(line, room, delimiter, stream); }
int __overflow(int *stream, int c) { return fputc(c, stream); }
int __uflow(int *stream) { return fgetc(stream); }
int _IO_getc(int *stream) { return fgetc(stream); }
int _IO_putc(int c, int *stream) { return fputc(c, stream); }
