// mc --entry barriers => TRUE
//   not: assembly
// mc --entry any_output => TRUE
//   assembly gives its outputs any values, and has no other effect
// mc --entry rests_on_output => UNKNOWN (unsupported: the exact result of assembly
// mc --entry fails_beside_output => FALSE(assertion)
// mc --entry rests_on_write => UNKNOWN (unsupported: the exact result of assembly
// mc --entry rests_on_clobber => UNKNOWN (unsupported: a write to a global or an escaped object by `asm`
// mc --entry names_a_static => UNKNOWN (unsupported: assembly that names `hidden`
// mc --entry traps => FALSE(abort)
#include <assert.h>

int visible;
static int hidden;

void barriers(int x) {
    int kept = x, copy;
    __asm__ volatile("" : "+r"(kept) : : "memory");
    __asm__("# a comment" : "=r"(copy) : "0"(x));
    __asm__ volatile("nop; nop");
    assert(kept == x && copy == x);
}

static unsigned swapped(unsigned x) {
    __asm__("bswap %0" : "+r"(x));
    return x;
}

void any_output(unsigned x) { assert((swapped(x) & 3) < 4); }
void rests_on_output(void) { assert(swapped(1) == 1 << 24); }

void fails_beside_output(int x) {
    int unused;
    __asm__ volatile("rdtsc" : "=a"(unused) : : "edx");
    assert(x != 3);
}

void rests_on_write(void) {
    int cell = 1;
    __asm__ volatile("movl $0, (%0)" : : "r"(&cell) : "memory");
    assert(cell == 0);
}

void rests_on_clobber(void) {
    visible = 1;
    __asm__ volatile("int $0x80" : : : "memory");
    assert(visible == 1);
}

void names_a_static(void) {
    __asm__ volatile("incl hidden(%%rip)" : : : "memory");
    assert(hidden == 0);
}

void traps(void) { __asm__ volatile("ud2"); }
