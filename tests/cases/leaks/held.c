// mc --property valid-memsafety --entry in_a_global --algo each => TRUE
// mc --property valid-memcleanup --entry in_a_global --algo each => FALSE(valid-memcleanup)
//   is still allocated when the program ends
// mc --property valid-memsafety --entry by_a_caller => TRUE
// mc --property valid-memsafety --entry through_the_heap => TRUE
// mc --property valid-memsafety --entry as_an_integer => UNKNOWN (unsupported
// mc --property valid-memsafety --entry by_outer_activations => TRUE
// mc --property valid-memsafety --entry for_ever => TRUE
// mc --property valid-memsafety --entry any_size => TRUE
// mc --property valid-memsafety --entry from_a_helper => TRUE
// mc --property valid-memsafety --entry bounded_list => TRUE
// mc --property valid-memcleanup --entry bounded_list => TRUE
// mc --property valid-memsafety --entry beyond_a_proof --algo bmc => UNKNOWN (unsupported
#include <stdlib.h>

struct node { struct node *next; };
struct node *global;
unsigned long hidden;

void in_a_global(int wanted) { if (wanted) global = malloc(sizeof *global); }
static void require(int condition) { if (!condition) abort(); }
void by_a_caller(int x) { char *p = malloc(1); require(x); free(p); }
void through_the_heap(void) { global = malloc(sizeof *global); global->next = malloc(sizeof *global); }
void beyond_a_proof(int x) { if (x) through_the_heap(); }
void as_an_integer(void) { hidden = (unsigned long)malloc(1); }
static void descend(int depth) { char *p = malloc(1); if (depth == 0) exit(0); descend(depth - 1); }
void by_outer_activations(void) { descend(3); }
void for_ever(void) { for (;;) { char *p = malloc(1); *p = 0; free(p); } }

void any_size(unsigned size) {
  char *p = malloc(size);
  for (unsigned i = 0; i < size; i++)
    p[i] = 0;
  free(p);
}

static char *allocate(unsigned size) { char *p = malloc(size); return p; }
extern int __VERIFIER_nondet_int(void);

void from_a_helper(unsigned size) {
  char *p = allocate(size);
  while (__VERIFIER_nondet_int())
    for (unsigned i = 0; i < size; i++)
      p[i] = 0;
  free(p);
}

void bounded_list(unsigned length) {
  struct node *list = NULL;
  for (unsigned i = 0; i < length % 4; i++) {
    struct node *node = malloc(sizeof *node);
    node->next = list;
    list = node;
  }
  while (list) {
    struct node *next = list->next;
    free(list);
    list = next;
  }
}
