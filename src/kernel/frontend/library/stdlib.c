// <stdlib.h> and <inttypes.h>.

// The result is a new object. It is made after the old one has ended, so that it may get the same address. As in glibc,
// a size of 0 frees the block.
void *realloc(void *old, size_t size) {
    if (old && (size == 0 || !__mc_is_heap_block(old))) {
        free(old);
        return 0;
    }
    if (__mc_allocation_fails(size))
        return 0;
    size_t kept = __mc_object_size(old) < size ? __mc_object_size(old) : size;
    void *source = old;
    if (__mc_is_strict() && old) {
        source = __mc_allocate(kept);
        __mc_copy(source, old, kept);
        free(old);
    }
    void *block = __mc_allocate_on_heap(size);
    if (old) {
        __mc_copy(block, source, kept);
        __mc_is_strict() ? __mc_release(source) : free(old);
    }
    return block;
}

void *reallocarray(void *old, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return __mc_allocation_fails(-1UL), __mc_out_of_memory(), (void *)0;
    return realloc(old, bytes);
}

void *__mc_aligned_block(size_t alignment, size_t size) {
    void *block = malloc(size);
    if (alignment > 16)
        __VERIFIER_assume(!((size_t)block & (alignment - 1)));
    return block;
}

void *aligned_alloc(size_t alignment, size_t size) {
    __mc_require(alignment && !(alignment & (alignment - 1)) && !(size & (alignment - 1)),
        "a call of aligned_alloc whose alignment is no power of two, or does not divide the size");
    return __mc_aligned_block(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return 22;
    void *block = __mc_aligned_block(alignment, size);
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
    __mc_require(handler, "a null pointer as an argument of atexit");
    if (__mc_handler_count == 32)
        __mc_unsupported("more than 32 functions for atexit");
    __mc_handlers[__mc_handler_count++] = handler;
    return 0;
}

div_t div(int x, int y) { return (div_t){ x / y, x % y }; }
ldiv_t ldiv(long x, long y) { return (ldiv_t){ x / y, x % y }; }
lldiv_t lldiv(long long x, long long y) { return (lldiv_t){ x / y, x % y }; }
lldiv_t imaxdiv(long long x, long long y) { return (lldiv_t){ x / y, x % y }; }
long long imaxabs(long long x) { return llabs(x); }
int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

// `largest` is the greatest value of the result's type, which also tells whether that is signed.
unsigned long long __mc_parse(const char *text, char **end, unsigned base, unsigned long long largest, _Bool must_fit) {
    const unsigned char *s = text;
    const char *start = text;
    if (base == 1 || base > 36)
        return *s, __mc_errno = 22, 0;
    while (isspace(*s))
        s++;
    _Bool is_negative = *s == '-', overflows = 0;
    s += is_negative || *s == '+';
    if ((base == 0 || base == 16) && s[0] == '0' && (s[1] | 32) == 'x' && isxdigit(s[2]))
        s += 2, base = 16;
    else if (base == 0)
        base = *s == '0' ? 8 : 10;
    largest += largest != -1UL && largest != -1ULL && is_negative;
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
    if (overflows) {
        __mc_require(!must_fit, "a call of atoi, atol or atoll on a number that is out of range");
        return __mc_errno = 34, largest;
    }
    // POSIX lets it say that there was no number.
    if (__mc_links("__errno_location") && text == start && __mc_choose() & 1)
        __mc_errno = 22;
    return is_negative ? -value : value;
}
long strtol(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1UL >> 1, 0); }
long long strtoll(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1ULL >> 1, 0); }
unsigned long strtoul(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1UL, 0); }
unsigned long long strtoull(const char *s, char **end, int base) { return __mc_parse(s, end, base, -1ULL, 0); }
long long strtoimax(const char *s, char **end, int base) { return strtoll(s, end, base); }
unsigned long long strtoumax(const char *s, char **end, int base) { return strtoull(s, end, base); }
long atol(const char *s) { return __mc_parse(s, 0, 10, -1UL >> 1, 1); }
long long atoll(const char *s) { return __mc_parse(s, 0, 10, -1ULL >> 1, 1); }
int atoi(const char *s) {
    long value = atol(s);
    __mc_require(value == (int)value, "a call of atoi, atol or atoll on a number that is out of range");
    return value;
}

// Whether the byte is this letter in either case. Unlike a mask, equalities show a proof that it is no terminator.
_Bool __mc_is_letter(unsigned char c, unsigned char lower) { return c == lower || c == lower - 32; }
_Bool __mc_begins_with(const unsigned char *s, char first, char second, char third) {
    return __mc_is_letter(s[0], first) && __mc_is_letter(s[1], second) && __mc_is_letter(s[2], third);
}

// The end of a floating number without its sign, in the "C" locale. It is the start if there is none.
char *__mc_end_of_float(const unsigned char *start) {
    const unsigned char *s = start;
    if (__mc_begins_with(s, 'i', 'n', 'f'))
        return s + (__mc_begins_with(s + 3, 'i', 'n', 'i') && __mc_is_letter(s[6], 't') && __mc_is_letter(s[7], 'y') ? 8 : 3);
    if (__mc_begins_with(s, 'n', 'a', 'n')) {
        if (s[3] != '(')
            return s + 3;
        for (s += 4; isalnum(*s) || *s == '_';)
            s++;
        return *s == ')' ? s + 1 : start + 3;
    }
    _Bool is_hex = s[0] == '0' && __mc_is_letter(s[1], 'x') && (isxdigit(s[2]) || (s[2] == '.' && isxdigit(s[3])));
    _Bool has_digit = 0, has_point = 0;
    for (s += 2 * is_hex;; s++)
        if (is_hex ? isxdigit(*s) : isdigit(*s))
            has_digit = 1;
        else if (*s == '.' && !has_point)
            has_point = 1;
        else
            break;
    if (!has_digit)
        return start;
    if (is_hex ? !__mc_is_letter(*s, 'p') : !__mc_is_letter(*s, 'e'))
        return s;
    const unsigned char *digit = s[1] == '+' || s[1] == '-' ? s + 2 : s + 1;
    while (isdigit(*digit))
        s = ++digit;
    return s;
}
float strtof(const char *s, char **end) { return __mc_parse_floatf(s, end); }
double strtod(const char *s, char **end) { return __mc_parse_float(s, end); }
long double strtold(const char *s, char **end) { return __mc_parse_floatl(s, end); }
double atof(const char *s) { return __mc_parse_float(s, 0); }

// The order of a library's comparisons is its own, so these two make each that it could. If the answers fit no order,
// the result depends on its algorithm.
void __mc_require_order(_Bool holds) {
    __mc_require(holds, "a call of qsort or bsearch whose comparisons fit no order of the array");
    if (!holds)
        __mc_unsupported("a call of qsort or bsearch whose comparisons fit no order of the array");
}

void *bsearch(const void *key, const char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    __mc_require(key && (base || count) && compare, "a null pointer as an argument of bsearch");
    const char *found = 0;
    _Bool is_reached = 0, is_passed = 0;
    for (size_t i = 0; i < count; i++) {
        int order = compare(key, base + i * size);
        __mc_require_order(order < 0 || (!is_passed && (order == 0 || !is_reached)));
        is_reached |= order <= 0, is_passed |= order < 0;
        if (order == 0 && (!found || __mc_choose() & 1))
            found = base + i * size;
    }
    return found;
}

// The answers fit an order just if they agree with the elements' ranks, the numbers of elements that are less. A solver
// sees this far sooner of the elements as they come than of the sorted ones.
void __mc_compare_pairs(char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    unsigned *ranks = alloca(count * sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        unsigned rank = 0;
        compare(base + i * size, base + i * size);
        for (size_t j = 0; j < count; j++)
            if (j != i)
                rank += compare(base + j * size, base + i * size) < 0;
        ranks[i] = rank;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if (j != i) {
                int order = compare(base + j * size, base + i * size);
                __mc_require_order((order < 0) == (ranks[j] < ranks[i]) & (order > 0) == (ranks[j] > ranks[i]));
            }
}

// By insertion. Of two equal elements either may go first if `shuffles`.
void __mc_sort(char *base, size_t count, size_t size, int compare(const void *, const void *), _Bool shuffles) {
    __mc_require((base || count) && compare, "a null pointer as an argument of qsort");
    if (count < 2)
        return;
    __mc_copy(base, base, __mc_product(size, count));
    if (__mc_is_strict())
        __mc_compare_pairs(base, count, size, compare);
    void *held = alloca(size);
    for (size_t next = 1; next < count; next++)
        for (size_t i = next; i; i--) {
            char *left = base + (i - 1) * size, *right = base + i * size;
            int order = compare(left, right);
            if (order < 0 || (order == 0 && !(shuffles && __mc_choose() & 1)))
                break;
            __mc_copy(held, right, size), __mc_copy(right, left, size), __mc_copy(left, held, size);
        }
}

// The order of integers that are the same cannot be seen, so it is no choice.
void __mc_qsort_integers(char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    _Bool has_ties = 0;
    for (size_t i = 1; __mc_is_strict() && compare && i < count; i++)
        for (size_t j = 0; j < i; j++) {
            int *left = base + j * size, *right = base + i * size;
            has_ties |= (left[0] != right[0] | left[size / 4 - 1] != right[size / 4 - 1]) & (compare(left, right) == 0);
        }
    __mc_sort(base, count, size, compare, has_ties);
}

void qsort(char *base, size_t count, size_t size, int compare(const void *, const void *)) {
    __mc_sort(base, count, size, compare, __mc_is_strict());
}

// A variable gets its value when it is first asked for. A literal name, and the same one again, cost no loop.
char *getenv(const char *name) {
    __mc_assuming("each variable of the environment is unset or any string");
    static struct variable { struct variable *next; char *name, *value; } *known;
    static char *last_literal, *last_value;
    if (name && name == last_literal)
        return last_value;
    for (struct variable *variable = known; variable; variable = variable->next)
        if (!strcmp(variable->name, name))
            return variable->value;
    struct variable *new = __mc_allocate(sizeof *new);
    char *value = __mc_choose() & 1 ? __mc_string() : 0;
    if (__mc_is_read_only(name) && !name[__mc_object_size(name) - __mc_object_offset(name) - 1]) {
        *name, last_literal = name, last_value = value;
    } else {
        size_t size = strlen(name) + 1;
        char *copy = __mc_allocate(size);
        __mc_copy(copy, name, size);
        name = copy;
    }
    new->next = known, new->name = name, new->value = value;
    known = new;
    return value;
}

char *secure_getenv(const char *name) { return getenv(name); }

int rand(void) { return __mc_assuming("rand returns any value up to RAND_MAX"), __mc_choose() & 0x7fffffff; }
long random(void) { return __mc_assuming("random returns any value up to RAND_MAX"), __mc_choose() & 0x7fffffff; }
int rand_r(unsigned *seed) { return __mc_output(*seed), *seed = __mc_choose(), rand(); }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}
