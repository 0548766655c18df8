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
void assert(_Bool);
int puts(const char *);
int fputs(const char *, void *);
int printf(const char *, ...);
int fprintf(void *, const char *, ...);
int dprintf(int, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, __builtin_va_list);
int vfprintf(void *, const char *, __builtin_va_list);
int vdprintf(int, const char *, __builtin_va_list);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);

// What a failing `assert` calls in glibc and musl, newlib, the BSDs, Android, macOS, Windows and Arm's library.
void __assert_fail();
void __assert_perror_fail();
void __assert_func();
void __assert();
void __assert13();
void __assert2();
void __assert_rtn();
void _assert();
void _wassert();
void __aeabi_assert();

// Other verifiers' assertions and assumptions. `known.txt` makes the rest of their functions unsupported.
void __CPROVER_assert(_Bool, ...);
void __CPROVER_assume(_Bool);
void __ESBMC_assert(_Bool, ...);
void __ESBMC_assume(_Bool);
void klee_assert(_Bool);
void klee_assume(_Bool);

void reach_error();
void __VERIFIER_error();
void __VERIFIER_assert(_Bool);
void __VERIFIER_assume(_Bool);
void __VERIFIER_nondet_memory(void *, size_t);
void *__VERIFIER_allocate(size_t);
void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);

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
_Bool __mc_choose_bit(void);
// Any value, which no counterexample may rest on.
int __mc_approximate_int(void);
float __mc_approximatef(void);
double __mc_approximate(void);
long double __mc_approximatel(void);
// Instructions run with these operands, and give a value of whatever type is asked for.
void __mc_instructions(_Bool clobbers_memory, ...);
int __mc_assembly_output(void);
void __mc_unsupported(const char *what);
void __mc_undefined(const char *what);
// A precondition of the function.
void __mc_require(_Bool holds, const char *what);
void __mc_assuming(const char *sentence);
// Any value of the same sign, and any value that is zero just if this one is.
int __mc_any_of_sign(int);
int __mc_any_nonzero(int);
// The scalar, which keeps its own type, or the bytes leave the program.
void __mc_output();
void __mc_output_bytes(const void *, size_t);
// A block that is no leak. It lives until it is released; releasing a static does nothing.
void *__mc_allocate(size_t);
void __mc_release(void *);
// The two halves of `malloc`.
_Bool __mc_allocation_fails(size_t);
void *__mc_allocate_on_heap(size_t);
// `memmove` and `memset`, without their preconditions.
void __mc_copy(void *, const void *, size_t);
void __mc_fill(void *, int, size_t);
// Whether two ranges share a byte. Under the competition's rules they never do.
_Bool __mc_overlap(const void *, size_t, const void *, size_t);
size_t __mc_array_length(long long length, size_t element_size);

// In a condition these are constants, so that a model has no edges for what the program cannot see.
_Bool __mc_links(const char *model);
_Bool __mc_is_strict(void);
_Bool __mc_is_cbmc(void);

// The index of the last of so many bytes. It is outside every object if the size is, even when added to an offset.
size_t __mc_last(size_t size) { return size > -1UL >> 1 ? -1UL >> 1 : size - 1; }

// Any string that Linux can pass to a process.
char *__mc_string(void) {
    size_t length = __mc_choose() & 131071;
    char *string = __mc_allocate(length + 1);
    string[length] = 0;
    return string;
}

// An entry of `argv` is null until its string is made. See `lower/command_line.rs`.
char **__mc_argv;
size_t __mc_argc;
// No entry from this one on is made. A proof of a loop over `argv` then needs no invariant about the entries.
size_t __mc_unmade;

void __mc_make_argument(size_t index) {
    if (index >= __mc_argc)
        return;
    if (index >= __mc_unmade)
        __mc_unmade = index + 1;
    else if (__mc_argv[index])
        return;
    __mc_argv[index] = __mc_string();
}

void __mc_make_all_arguments(void) {
    for (size_t i = 0; i < __mc_argc; i++)
        __mc_make_argument(i);
}

char **__mc_arguments(int count) {
    __mc_argv = __mc_allocate((count + 1UL) * sizeof(char *));
    __mc_fill(__mc_argv, 0, (count + 1UL) * sizeof(char *));
    __mc_argc = count;
    __mc_make_all_arguments();
    return __mc_argv;
}

int __mc_errno;
int *__errno_location(void) { return &__mc_errno; }
void __mc_out_of_memory(void) { __mc_errno = 12; }
void __mc_set_errno(void) { __mc_errno = 1 + (__mc_choose() & 255); }
