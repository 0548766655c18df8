// mc --enforce-contract swap => TRUE
// mc --enforce-contract swap -DBY_XOR => FALSE(contract)
// mc --enforce-contract swap -DSIZE=3 => FALSE(valid-deref)
// mc --entry twice --use-contract swap => TRUE
// mc --entry twice --use-contract swap -DSIZE=5 => FALSE(contract)
// mc --enforce-contract follows => FALSE(assertion)
#include <assert.h>
#include <mc.h>

#ifndef SIZE
#define SIZE 4
#endif

void swap(unsigned char *a, unsigned char *b)
MC_REQUIRES(__CPROVER_w_ok(a, SIZE) && __CPROVER_w_ok(b, SIZE))
MC_ASSIGNS(a[3], b[3])
MC_ENSURES(a[3] == MC_OLD(b[3]) && b[3] == MC_OLD(a[3]))
{
#ifdef BY_XOR
    a[3] ^= b[3], b[3] ^= a[3], a[3] ^= b[3];
#else
    unsigned char kept = a[3];
    a[3] = b[3], b[3] = kept;
#endif
}

void twice(void) {
    unsigned char bytes[4] = {0, 0, 0, 9};
    swap(bytes, bytes);
    assert(bytes[3] == 9);
}

struct reader {
    char *start, *cursor;
};

void follows(struct reader *reader)
MC_REQUIRES(MC_FRESH(reader, sizeof *reader) && MC_FRESH(reader->start, 8))
MC_REQUIRES(!reader->cursor || reader->cursor == reader->start + 2)
{
    assert(!reader->cursor);
}
