// mc --property termination --entry stuck => FALSE(termination)
//   the loop never ends: it comes back to i == 5
//   repeats for ever
// mc --property termination --entry rare => FALSE(termination)
// mc --property termination --entry alternating => FALSE(termination)
// mc --property termination --entry counts_ticks => FALSE(termination)
// mc --property termination --entry in_memory => FALSE(termination)
// mc --property termination --entry allocates => FALSE(termination)
// mc --property termination --entry recurses => FALSE(termination)
//   the recursion never ends
// mc --property termination --entry called_twice => TRUE
// mc --property termination --entry only_memory_changes => TRUE
// mc --property termination --entry overflows --timeout 1 => UNKNOWN
// mc --property termination --entry firmware --keep-going => FALSE(termination)
//   Checks (1 TRUE, 1 FALSE, 0 UNKNOWN)
#include <mc.h>
#include <stdlib.h>

void stuck(int i) {
    while (i > 0)
        if (i != 5)
            i--;
}

void rare(unsigned x) {
    while (x * 7 == 123456789 * 7U) {}
}

void alternating(void) {
    while (__VERIFIER_nondet_int() == 3 && __VERIFIER_nondet_int() == 4711) {}
}

unsigned long long ticks;
void counts_ticks(void) {
    for (;;)
        ticks++;
}

void in_memory(void) {
    int cells[2] = {0, 1};
    while (cells[0] != cells[1])
        cells[0] ^= 1, cells[1] ^= 1;
}

void allocates(void) {
    for (;;)
        free(malloc(8));
}

int recurses(int n) { return n == 0 ? 0 : recurses(n > 0 ? n - 1 : n); }

// The same state at the same loop, but in another call.
void count_to_three(void) {
    for (int i = 0; i < 3; i++) {}
}
void called_twice(void) { count_to_three(), count_to_three(); }

void only_memory_changes(void) {
    int cell[1] = {100};
    while (cell[0])
        cell[0]--;
}

// Wrapping would bring it back to the same state.
void overflows(void) {
    for (int x = 0;; x += 1 << 30) {}
}

void firmware(void) {
    for (;;)
        for (unsigned n = __VERIFIER_nondet_uint(); n > 0; n--) {}
}
