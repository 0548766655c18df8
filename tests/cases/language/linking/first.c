// mc second.c => TRUE
// mc second.c -DCLASH => error
//   `total` is defined twice
#include <assert.h>
struct pair { int a, b; };
extern struct pair shared;
extern int table[];
int total = 1, common, sum(struct pair);
static int own(void) { return 1; }
__attribute__((weak)) int hook(void) { return 0; }

int main(void) { assert(sum(shared) + own() + table[1] + hook() + common == 3 + 10 + 1 + 5 + 100 + 1000); }
