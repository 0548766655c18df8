// mc => TRUE
// mc --data-model ILP32 => TRUE
#include <assert.h>

struct mixed { unsigned small : 3; int negative : 5; _Bool flag : 1; unsigned long long wide : 40; unsigned full : 32; };
union word { unsigned long long all : 64 __attribute__((aligned(2))); };
_Static_assert(_Alignof(union word) == 8);

int main(void) {
    struct mixed m = { 7, -16, 2, 0xffffffffff, 1 };
    assert(m.small - 8 < 0 && m.full - 2 > 0 && m.flag == 1 && m.wide + 1 == 0);
    assert((m.small = 9) == 1 && m.negative-- == -16 && m.negative == 15 && ++m.negative == -16);
    m.small /= -1;
    assert(m.small == 7 && m.wide == 0xffffffffff);
}
