// mc => TRUE
// mc --data-model ILP32 => TRUE
#include <assert.h>
// mc --property valid-memsafety => TRUE

static int cleaned;
static void clean(int *value) { cleaned = cleaned * 10 + *value; }

static int returns_early(int n) {
    int __attribute__((cleanup(clean))) outer = 1;
    for (;; n--) {
        int __attribute__((cleanup(clean))) inner = 2;
        int sized[n + 1];
        sized[n] = cleaned;
        if (n == 0)
            return sized[0];
    }
}

int main(void) {
    assert(returns_early(1) == 2 && cleaned == 221);
    int *earlier = 0, rounds = 0;
again:;
    int kept[1] = { rounds };
    assert(!earlier || *earlier == rounds);
    earlier = kept;
    if (rounds++ < 2)
        goto again;
    switch (rounds) {
        int skipped[2];
    case 3:
        skipped[1] = 4;
        assert(skipped[1] == 4);
    }
}
