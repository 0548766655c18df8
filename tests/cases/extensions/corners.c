// gcc 12 passes the assertions of `main`.
// mc => TRUE
// mc --entry literal_in_condition => FALSE(valid-deref)
// mc --entry range => UNKNOWN (unsupported: a range designator for a value with side effects
// mc --entry override => UNKNOWN (unsupported: an initialiser that overrides a part of a struct value
// mc --entry evaluated_typeof => UNKNOWN (unsupported: side effects in an operand whose type has a variable length
// mc --entry interchange => UNKNOWN (unsupported: a test of a floating type
// mc --entry complex => TRUE
// mc -DCASE=1 => UNKNOWN (unsupported: `enum late`, which is used before its size and sign are known
// mc -DCASE=2 => UNKNOWN (unsupported: the attribute `ifunc`
#include <assert.h>

#if CASE == 1
extern enum late state;
enum late { FAILED = -1 };
#elif CASE == 2
static void *resolve(void) { return 0; }
void chosen(void) __attribute__((ifunc("resolve")));
#endif

enum { HIGH = 0xffffffffu, WRAPPED = HIGH + 1, SIZE = sizeof(HIGH) };
struct anonymous { char c; __attribute__((aligned(8))) struct { int a; }; };
struct pointer { char c; int *__attribute__((packed)) p; };
typedef int last __attribute__((aligned(16), aligned(8)));
__attribute__((constructor)) _Noreturn void defined_elsewhere(void);

int main(void) {
    int x = 5;
    assert(WRAPPED == 0 && SIZE == 4 && sizeof(struct anonymous) == 8 && sizeof(struct pointer) == 16);
    assert(_Alignof(last) == 8 && sizeof __sync_bool_compare_and_swap(&x, 1, 2) == 1);
    assert(_Generic((int *restrict *)0, int **: 0, default: 1) && _Generic(1 ? (const void *)0 : &x, int *: 0, default: 1));
    if (sizeof(enum { SIZE = 2 }) == 0) return 1;
    __asm__("" : "+r"(x));
    assert(SIZE == 4 && sizeof(long) && x == 5);
}

int literal_in_condition(void) {
    int *p;
    if ((p = &(int){ 1 })) {}
    return *p;
}

static int calls;
struct pair { int a, b; } pair;
void range(void) { int a[3] = { [2] = 1, [0 ... 1] = calls++ }; }
void override(void) { struct { struct pair p; } s = { .p = pair, .p.b = 5 }; }
void evaluated_typeof(void) { int n = 2, a[3][n]; __typeof__(a[calls++]) row; }
int interchange(void) { return _Generic((_Float32)1, float: 1, default: 0); }
int complex(void) { return __builtin_types_compatible_p(_Complex int, _Complex float); }
