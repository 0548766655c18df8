// What is not known to be harmless is unsupported, and matters only where it is used.
// mc => TRUE
// mc --entry function => UNKNOWN (unsupported: the attribute `naked`
// mc --entry object => UNKNOWN (unsupported: the attribute `noinit`
// mc --entry local => UNKNOWN (unsupported: the attribute `uninitialized`
// mc --entry type => UNKNOWN (unsupported: the attribute `scalar_storage_order`
// mc --entry member => UNKNOWN (unsupported: the attribute `counted_by`
// mc --entry size => UNKNOWN (unsupported: the attribute `hardbool`
// mc --entry option => UNKNOWN (unsupported: the attribute `optimize`
// mc --entry vector => UNKNOWN (unsupported: a vector type
// mc --entry loose => UNKNOWN (unsupported: an object that is less aligned than its type
#include <assert.h>

__attribute__((naked)) void bare(void) {}
int resets __attribute__((noinit));
struct __attribute__((scalar_storage_order("big-endian"))) word { int value; };
struct packet { struct word words[2]; } packet;
struct list { int count, items[] __attribute__((counted_by(count))); } *list;
typedef char truth __attribute__((hardbool));
typedef int wide __attribute__((vector_size(32)));
__attribute__((optimize("fast-math"))) int is_nan(double x) { return x != x; }

[[gnu::cold, nodiscard]] __attribute__((optimize("O2", "no-unroll-loops"), target("sse4.2"), noinline, unused))
static int one(int ignored __attribute__((unused))) { return 1; }

int main(void) {
    switch (one(0)) {
    case 1: __attribute__((fallthrough));
    case 2: [[fallthrough]];
    case 3: return 0;
    }
    assert(0);
}

void function(void) { bare(); }
int object(void) { return resets; }
int local(void) { int x __attribute__((uninitialized)) = 0; return x; }
int type(void) { return packet.words[0].value; }
int member(void) { return list->count; }
int size(void) { return sizeof(truth); }
int option(void) { return is_nan(0); }
int vector(void) { return _Alignof(wide); }
long loose(void) { static long x __attribute__((aligned(2))); return x; }
