// mc => TRUE
// mc -DCASE=1 => UNKNOWN (unsupported: `#pragma location` at pragmas.c:10)
// mc -DCASE=2 => UNKNOWN (unsupported: `#pragma scalar_storage_order`
// mc --entry parallel => UNKNOWN (unsupported: `#pragma omp`
// mc --entry fast => UNKNOWN (unsupported: `#pragma GCC optimize`
#include <assert.h>
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC optimize("O3,unroll-loops")
#if CASE == 1
#pragma location = 0x2000
#elif CASE == 2
void never_called(void) {
#pragma scalar_storage_order big-endian
}
#endif

#define PACKED_TO(bytes) _Static_assert(sizeof(struct { char c; long double x; }) == 16 + bytes, "")
#pragma pack(push, 0x1)
struct header { char type; int length; };
#pragma pack(push, outer, 02)
PACKED_TO(2);
#pragma pack(push, 4u, inner)
PACKED_TO(4);
#pragma pack(push)
PACKED_TO(4);
#pragma pack(0b1000)
PACKED_TO(8);
// gcc ignores these four.
#pragma pack(3)
#pragma pack(pop, 2)
#pragma pack(show)
#pragma pack 1
PACKED_TO(8);
#pragma pack(pop, outer)
PACKED_TO(1);
_Pragma("pack(pop)") PACKED_TO(16);

int parallel(void) {
    int sum = 0;
#pragma omp parallel for
    for (int i = 0; i < 4; i++) sum += i;
    return sum;
}

#pragma GCC push_options
#pragma GCC optimize("fast-math")
int fast(double x) { return x != x; }
#pragma GCC pop_options

int main(void) {
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) assert(sizeof(struct header) == 5);
}
