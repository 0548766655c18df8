// <stdlib.h>, and the few functions of <time.h> and <unistd.h> that have no effect on memory.

// It always moves the block. As in glibc, a size of 0 frees it.
void *realloc(void *old, size_t size) {
    if (old && (size == 0 || !__mc_is_heap_block(old))) {
        free(old);
        return 0;
    }
    void *block = malloc(size);
    if (block && old) {
        size_t kept = __mc_object_size(old);
        memcpy(block, old, kept < size ? kept : size);
        free(old);
    }
    return block;
}

void *reallocarray(void *old, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return __mc_out_of_memory(), (void *)0;
    return realloc(old, bytes);
}

void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment > 16)
        __mc_unsupported("a block aligned to more than 16 bytes");
    return malloc(size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return 22;
    void *block = aligned_alloc(alignment, size);
    return block ? *result = block, 0 : 12;
}

void *__mc_handlers[32];
unsigned __mc_handler_count;

void __mc_run_handlers(void) {
    void __mc_run_handlers(void) __attribute__((destructor(65536)));
    while (__mc_handler_count)
        ((void (*)(void))__mc_handlers[--__mc_handler_count])();
}

int atexit(void *handler) {
    // Naming it has it read, which registers it.
    (void)sizeof &__mc_run_handlers;
    if (__mc_handler_count == 32)
        __mc_unsupported("more than 32 functions for atexit");
    __mc_handlers[__mc_handler_count++] = handler;
    return 0;
}

div_t div(int x, int y) { return (div_t){ x / y, x % y }; }
ldiv_t ldiv(long x, long y) { return (ldiv_t){ x / y, x % y }; }
int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

// `largest` is the greatest result. A negative one may be greater by one if the type is signed.
unsigned long long __mc_parse(const char *text, char **end, unsigned base, unsigned long long largest, _Bool is_signed) {
    const unsigned char *s = text;
    if (base == 1 || base > 36)
        return __mc_errno = 22, 0;
    while (isspace(*s))
        s++;
    _Bool is_negative = *s == '-', overflows = 0;
    s += is_negative || *s == '+';
    if ((base == 0 || base == 16) && s[0] == '0' && (s[1] | 32) == 'x' && isxdigit(s[2]))
        s += 2, base = 16;
    else if (base == 0)
        base = *s == '0' ? 8 : 10;
    largest += is_signed && is_negative;
    unsigned long long value = 0;
    for (;; text = ++s) {
        unsigned digit = *s - 48U < 10 ? *s - 48U : (*s | 32U) - 97 < 26 ? (*s | 32U) - 87 : 36;
        if (digit >= base)
            break;
        overflows |= value > (largest - digit) / base;
        value = value * base + digit;
    }
    if (end)
        *end = text;
    if (overflows)
        return __mc_errno = 34, largest;
    return is_negative ? -value : value;
}
long strtol(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1UL >> 1, 1); }
long long strtoll(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1ULL >> 1, 1); }
unsigned long strtoul(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1UL, 0); }
unsigned long long strtoull(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1ULL, 0); }
int atoi(const char *s) { return strtol(s, 0, 10); }
long atol(const char *s) { return strtol(s, 0, 10); }
long long atoll(const char *s) { return strtoll(s, 0, 10); }

void *bsearch(const void *key, const char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare(key, base + middle * size);
        if (order == 0)
            return base + middle * size;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return 0;
}

// Equal elements keep their order, as with glibc's merge sort.
void qsort(char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    void *held = alloca(size);
    for (size_t next = 1; next < count; next++)
        for (char *at = base + next * size; at != base && compare(at - size, at) > 0; at -= size) {
            memcpy(held, at, size);
            memcpy(at, at - size, size);
            memcpy(at - size, held, size);
        }
}

char *getenv(const char *name) {
    __mc_assuming("each call of getenv gives null or any string");
    return strlen(name), __mc_choose() & 1 ? __mc_string() : 0;
}

int rand(void) { return __mc_assuming("rand returns any value up to RAND_MAX"), __mc_choose() & 0x7fffffff; }
long random(void) { return __mc_assuming("random returns any value up to RAND_MAX"), __mc_choose() & 0x7fffffff; }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}

long time(long *result) {
    long now = __mc_choose();
    if (result)
        *result = now;
    return now;
}
long clock(void) { return __mc_choose(); }
unsigned sleep(unsigned seconds) { return 0; }
int usleep(unsigned microseconds) { return 0; }
