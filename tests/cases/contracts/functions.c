// mc --enforce-contract half => TRUE
// mc --enforce-contract half -DRESULT=-1 => FALSE(contract)
//   a postcondition of half does not hold
// mc --enforce-contract count => TRUE
// mc --enforce-contract count -DEXTRA=other=1 => FALSE(contract)
//   a write that the contract does not list
// mc --enforce-contract count -DEXTRA=assert(other==0) => FALSE(assertion)
// mc --enforce-contract set_first => TRUE
// mc --enforce-contract set_first -DEXTRA=pair[1]=0 => FALSE(contract)
// mc --enforce-contract set_first -DEXTRA=free(pair) => FALSE(contract)
//   a free that the contract does not list
// mc --enforce-contract optional => FALSE(valid-deref)
// mc --enforce-contract renew => TRUE
// mc --enforce-contract same => FALSE(contract)
// mc --enforce-contract depth --use-contract depth => TRUE
// mc --enforce-contract calls_unknown => UNKNOWN (unsupported: a call of `unknown`, which has no body and no contract
// mc --enforce-contract variable => UNKNOWN (unsupported: a contract for variable or unnamed parameters
// mc --entry halves --use-contract half => TRUE
//   `half` is as its contract says
// mc --entry halves --use-contract half -DEXTRA=assert(half(&n)==3) => FALSE(assertion)
// mc --entry halves -DEXTRA=assert(half(&n)==3) => TRUE
// mc --entry halves --use-contract half -DEXTRA=half(0) => FALSE(contract)
//   a precondition of half does not hold
// mc --entry counts --use-contract count => TRUE
// mc --entry adds --use-contract add -DARGUMENTS=&a,&b => TRUE
// mc --entry adds --use-contract add -DARGUMENTS=&a,&a => FALSE(contract)
// mc --entry adds --use-contract add -DARGUMENTS=&a,&total => FALSE(contract)
// mc --entry renews --use-contract renew => FALSE(valid-deref)
#include <assert.h>
#include <mc.h>
#include <stdlib.h>

#ifndef RESULT
#define RESULT *n / 2
#endif
#ifndef EXTRA
#define EXTRA
#endif
#ifndef ARGUMENTS
#define ARGUMENTS 0, 0
#endif

int half(const int *const n)
MC_REQUIRES(MC_FRESH(n, sizeof *n) && *n >= 0)
MC_ENSURES(0 <= MC_RESULT && MC_RESULT <= *n)
{
    return RESULT;
}

unsigned total, other;

void count(void) MC_ASSIGNS(total) MC_ENSURES(total == MC_OLD(total) + 1) {
    total++;
#ifdef __MC__
    int pair[2], n = 6;
    EXTRA;
#endif
}

static inline void set_first(int pair[2]) MC_REQUIRES(MC_FRESH(pair, 2 * sizeof(int))) MC_ASSIGNS(pair[0]) {
    int n = pair[0] = 1;
    EXTRA;
}

int optional(int *p) MC_REQUIRES(MC_FRESH(p, sizeof *p) || !p) { return *p; }

char *renew(char *old, size_t size)
MC_REQUIRES(MC_FRESH(old, 1) && size > 0)
MC_FREES(old)
MC_ENSURES(MC_RESULT ==> MC_FRESH(MC_RESULT, size))
{
    free(old);
    return malloc(size);
}

char *same(char *old) MC_REQUIRES(MC_FRESH(old, 1)) MC_ENSURES(MC_FRESH(MC_RESULT, 1)) { return old; }

int depth(int n) MC_REQUIRES(n >= 0) MC_ENSURES(MC_RESULT == n) { return n ? depth(n - 1) + 1 : 0; }

void unknown(void);
void calls_unknown(void) MC_ENSURES(total == total) { unknown(); }

void variable(int n, ...) MC_REQUIRES(n > 0) {}

void add(unsigned *to, const unsigned *from)
MC_REQUIRES(MC_FRESH(to, sizeof *to) && MC_FRESH(from, sizeof *from))
MC_ASSIGNS(*to, total);

void halves(void) {
    int n = 6, pair[2];
    assert(half(&n) <= 6 && n == 6);
    EXTRA;
}

void counts(void) { count(), count(), assert(total == 2 && other == 0); }

void adds(void) {
    unsigned a = 0, b = 0;
    add(ARGUMENTS);
}

void renews(void) {
    char *old = __VERIFIER_allocate(1);
    renew(old, 4);
    *old = 1;
}
