// Functions that the lowering turns into edges, and the models that it calls of its own accord.

void *malloc(size_t);
void *calloc(size_t, size_t);
void *alloca(size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
void abort();
void exit();
void _exit();
void _Exit();
void __builtin_trap();
void __builtin_unreachable();
void __assert_fail();
void __assert_perror_fail();
void __assert_func();
void __assert();
void assert(_Bool);
int puts(const char *);
int fputs(const char *, void *);
int printf(const char *, ...);
int vprintf(const char *, ...);
int fprintf(void *, const char *, ...);
int vfprintf(void *, const char *, ...);
int dprintf(int, const char *, ...);

void reach_error();
void __VERIFIER_error();
void __VERIFIER_assert(_Bool);
void __VERIFIER_assume(_Bool);
void __VERIFIER_nondet_memory(void *, size_t);
// With one thread, all code is atomic.
void __VERIFIER_atomic_begin(void) {}
void __VERIFIER_atomic_end(void) {}

// The types of these matter only to a program that does not declare them.
_Bool __VERIFIER_nondet_bool();
char __VERIFIER_nondet_char();
unsigned char __VERIFIER_nondet_uchar();
short __VERIFIER_nondet_short();
unsigned short __VERIFIER_nondet_ushort();
unsigned __VERIFIER_nondet_uint();
unsigned __VERIFIER_nondet_unsigned();
long __VERIFIER_nondet_long();
unsigned long __VERIFIER_nondet_ulong();
long long __VERIFIER_nondet_longlong();
unsigned long long __VERIFIER_nondet_ulonglong();
size_t __VERIFIER_nondet_size_t();
float __VERIFIER_nondet_float();
double __VERIFIER_nondet_double();
void *__VERIFIER_nondet_pointer();

// Any value, which the real function may give too.
long __mc_choose(void);
// Any value, which no counterexample may rest on.
int __mc_approximate_int(void);
float __mc_approximatef(void);
double __mc_approximate(void);
long double __mc_approximatel(void);
void __mc_unsupported(const char *what);
void __mc_undefined(const char *what);
void __mc_assuming(const char *sentence);
// A block that is never freed and is no leak.
void *__mc_allocate(size_t);
size_t __mc_array_length(long long length, size_t element_size);

// Any string that Linux can pass to a process.
char *__mc_string(void) {
    size_t length = __mc_choose();
    __VERIFIER_assume(length < 131072);
    char *string = __mc_allocate(length + 1);
    string[length] = 0;
    return string;
}

char **__mc_arguments(int count) {
    char **arguments = __mc_allocate((count + 1UL) * sizeof *arguments);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = __mc_string();
    arguments[count] = 0;
    return arguments;
}

int __mc_errno;
int *__errno_location(void) { return &__mc_errno; }
void __mc_out_of_memory(void) { __mc_errno = 12; }
