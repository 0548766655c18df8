/* What a program for a target without a C library needs to run under qemu-user, which serves Linux's system calls. */
#include <stdarg.h>
#include <stddef.h>

static void call_linux(long arm_number, long riscv_number, long first, long second, long third) {
#ifdef __arm__
    register long number __asm__("r7") = arm_number, a __asm__("r0") = first, b __asm__("r1") = second, c __asm__("r2") = third;
    __asm__ volatile("svc 0" : "+r"(a) : "r"(number), "r"(b), "r"(c) : "memory");
#else
    register long number __asm__("a7") = riscv_number, a __asm__("a0") = first, b __asm__("a1") = second, c __asm__("a2") = third;
    __asm__ volatile("ecall" : "+r"(a) : "r"(number), "r"(b), "r"(c) : "memory");
#endif
}

/* The programs print nothing but their checksum. */
int printf(const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    unsigned long long checksum = va_arg(rest, unsigned long long);
    va_end(rest);
    char digits[20];
    for (int i = sizeof digits; i--; checksum /= 10)
        digits[i] = '0' + checksum % 10;
    call_linux(4, 64, 1, (long)digits, sizeof digits);
    return sizeof digits;
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = byte;
    return to;
}

int main(void);
void _start(void) {
    main();
    call_linux(1, 93, 0, 0, 0);
}
