// mc => TRUE
// mc -DREACH=1 => UNKNOWN (unsupported: `asm goto` at not_modelled.c:21)
// mc -DREACH=2 => UNKNOWN (unsupported: a call of the library function `fork` at not_modelled.c:22)
// mc -DREACH=3 --undefined-functions pure => UNKNOWN (unsupported: a call of the library function `pthread_cancel`
// mc -DREACH=4 => UNKNOWN (unsupported: a 128-bit float
// mc -DREACH=5 => UNKNOWN (unsupported: a call of `__builtin_frame_address`
// mc -DREACH=6 => UNKNOWN (unsupported: `%n` in the format of `printf`
// mc -DREACH=7 --skip valid-call => UNKNOWN (undefined behaviour: a call through a pointer of another type
#include <setjmp.h>
#ifndef REACH
#define REACH 0
#endif
int pthread_cancel(void *(*)(void *)), printf(const char *, ...), fesetround(int), nests(void), fork(void);
static void *work(void *argument) { return argument; }

int main(void) {
    jmp_buf buffer;
    _Float128 z;
    int reach = REACH;
    switch (reach) {
    case 1: __asm__ goto("jmp %l0" : : : : end);
    case 2: return fork();
    case 3: return pthread_cancel(work);
    case 4: return z;
    case 5: return !__builtin_frame_address(0);
    case 6: return printf("%d%n", 1, &reach);
    case 7: ((void (*)(void))work)();
    case 8: z = 1;
    case 9: return nests();
    case 10: return fesetround(0) + fesetround(0x400);
    }
end:
    return 0;
}

extern void optional(void) __attribute__((weak));
int is_linked(void) { return optional != 0; }
// mc --entry is_linked => UNKNOWN (unsupported: the address of `optional`, which is weak and not defined

int nests(void) {
    int inner(void) { return 1; }
    return inner();
}
// mc -DREACH=8 => UNKNOWN (unsupported: a 128-bit float at not_modelled.c:28)
// mc -DREACH=9 => TRUE
// mc -DREACH=10 => UNKNOWN (unsupported: a change of the rounding mode at not_modelled.c:30)
