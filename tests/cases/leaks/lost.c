// mc --property valid-memsafety --entry overwritten --algo each => FALSE(valid-memtrack)
//   lost.c:21:5: error: memory leak: the last pointer to a heap block (8 bytes) is lost
//   lost.c:19:13: note: the block of 8 bytes was allocated here
// mc --property valid-memsafety --entry returns => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry never_kept => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry cycle => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry holder_freed => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry scope_then_exit => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry scope_then_endless => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry endless --algo each => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry endless_by_its_data => FALSE(valid-memtrack)
// mc --property valid-memsafety --entry earlier_life => FALSE(valid-memtrack)
#include <stdlib.h>

struct node { struct node *next; };
void *global;

void overwritten(int x) {
  char *p = malloc(8);
  if (x == 3)
    p = NULL;
  free(p);
}

void returns(void) { char *p = malloc(1); }
void never_kept(void) { malloc(1); exit(0); }
void cycle(void) { struct node *n = malloc(sizeof *n); n->next = n; n = NULL; abort(); }
void holder_freed(void) { struct node *n = global = malloc(sizeof *n); n->next = malloc(sizeof *n); free(n); }
void scope_then_exit(void) { { char *p = malloc(1); } exit(0); }
void scope_then_endless(void) { { char *p = malloc(1); } for (;;) {} }
void endless(void) { for (;;) global = malloc(1); }
void endless_by_its_data(void) { global = malloc(1); global = NULL; for (unsigned i = 0; i != 1; i += 2) {} }

static void *once(int round) { if (round) exit(0); return malloc(1); }
void earlier_life(void) { for (int round = 0; round < 2; round++) { void *p = once(round); } }
