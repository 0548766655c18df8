// mc => TRUE
// mc --entry copy => UNKNOWN (unsupported: an object with the type of a bit-field's value
#include <assert.h>
#define KIND(x) _Generic(x, _Bool: 1, unsigned char: 2, int: 3, unsigned: 4, long: 5, int *: 6, default: 0)

struct pair { short a, b; };
struct holder { char c; _Atomic struct pair value; };
struct row { char c; _Atomic(struct pair) values[2]; };
struct odd { char c; _Atomic struct { char bytes[3]; } value; };
struct pointers { char c; int *__attribute__((aligned(16))) *plain; };
struct { unsigned mode : 3, byte : 8, bit : 1; long word : 32, wide : 33; _Bool flag : 1; } f = { 7, 255, 1 };

int main(void) {
    assert(sizeof(struct holder) == 8 && sizeof(struct row) == 10 && sizeof(struct odd) == 4);
    assert(sizeof(struct pointers) == 16 && _Alignof(int __attribute__((aligned(16)))) == 16);
    assert(KIND((_Atomic int *)0) == 0);
    assert(sizeof(0, f.mode) == 1 && sizeof(f.mode = 1) == 1 && sizeof(+f.mode) == 4 && sizeof(0, f.word) == 4);
    assert(KIND(f.mode) == 0 && KIND(f.byte) == 2 && KIND(f.word) == 3 && KIND(f.wide) == 0 && KIND(f.flag) == 1);
    assert(f.mode - 8 < 0 && -f.bit == -1 && ({ f.byte; }) + 1 == 256 && f.mode++ == 7 && (f.bit += 2) == 1);
}

void copy(void) {
    __auto_type mode = (0, f.mode);
    mode++;
    assert(mode != 0);
}
