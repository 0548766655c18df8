// mc => TRUE
// mc definitions_other.c => FALSE(assertion)
// mc definitions_other.c --entry replaced => TRUE
// mc definitions_other.c --entry same_inline => TRUE
// mc definitions_other.c --entry other_inline => UNKNOWN (unsupported: `differs`, whose inline definition differs
// mc definitions_other.c --entry shorter => FALSE(valid-deref)
// mc definitions_other.c --entry read_only => FALSE(valid-deref)
// mc --entry library_inline => TRUE
#include <assert.h>

extern int level __attribute__((weak));
int level = 1;
int main(void) { assert(level == 1); }

int late(void) { return 0; }
int late(void) __attribute__((weak));
int by_pragma = 1;
#pragma weak by_pragma
void replaced(void) { assert(late() == 1 && by_pragma == 2); }

inline int twice(int x) { return 2 * x; }
void same_inline(void) { assert(twice(2) == 4); }
inline int differs(void) { return 1; }
void other_inline(void) { assert(differs() == 1); }

extern int table[8], limit;
void shorter(void) { table[5] = 1; }
void read_only(void) { limit = 1; }

int abs_through_the_loader(int);
extern inline __attribute__((gnu_inline)) int abs(int x) { return abs_through_the_loader(x); }
void library_inline(void) { assert(abs(-1) == 1); }
