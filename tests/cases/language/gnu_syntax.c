// mc => TRUE
// mc --data-model ILP32 => TRUE
#include <assert.h>
#include <stddef.h>
  #pragma region indented
__asm__(".text");
static counter;
twice(x) { return 2 * x; }
old(a, b, c) char b; float c; { return a + b + c; }
struct __attribute__((packed)) tight { char c; int i; };
#pragma pack(2)
struct halved { char c; int i; };
#pragma pack()
typedef int byte __attribute__((mode(QI)));
enum __attribute__((packed)) small { ONE = 1 };
int target(void) { return 7; }
int other_name(void) __attribute__((alias("target")));
__attribute__((constructor)) static void before(void) { counter = 3; }
struct pair { int a, b; } static shared = { 1, 2 };
enum first { FIRST };
enum second { SECOND };
static int __atomic_add_unless(int value) { return value + 1; }

int main(void) {
    __label__ done;
    __auto_type big = 1LL << 40;
    typeof(typeof(big)) same = big;
    int price$ = 0, größe = 2;
    _Alignas(32) char aligned;
    assert(counter == 3 && twice(4) == 8 && old(1, 258, 1.5) == 4 && other_name() == 7);
    assert(sizeof(struct tight) == 5 && offsetof(struct halved, i) == 2 && sizeof(byte) == 1 && sizeof(enum small) == 1);
    assert(sizeof same == 8 && __alignof__(aligned) == 32);
    assert((price$ ?: größe++) == 2 && (größe++ ?: 9) == 3 && größe == 4);
    assert(__builtin_types_compatible_p(typeof(big), long long) && !__builtin_types_compatible_p(char, signed char));
    assert(_Generic(1.0f + 1, float: 1, default: 0) && __builtin_choose_expr(0, 1, 2) == 2 && '\e' == 27);
    assert(_Generic((enum second)0, enum first: 0, enum second: 1) && _Generic((enum first)0, unsigned: 1));
    shared = (struct pair){};
    assert((shared.b == 0 && sizeof (char[]){ 1, 2, 3 } == 3 && sizeof (short[]){ 1, 2 }[0] == 2));
    assert(__atomic_add_unless(1) == 2);
#ifdef __SIZEOF_INT128__
    assert((__int128)(1) << 100 >> 99 == 2);
#endif
    switch (größe) {
    case 1 ... 4:
        price$++;
        __attribute__((fallthrough));
    default:
        int late = 1;
        price$ += late;
    }
    __asm__ volatile("" ::: "memory");
    assert(({ int t = price$; t * t; }) == 4);
    goto done;
    assert(0);
done:
}
