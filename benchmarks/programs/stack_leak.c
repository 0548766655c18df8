// Clearing a stack forgets all but its top node.
#include <stdlib.h>

extern int __VERIFIER_nondet_int(void);

struct node {
  struct node *below;
};

int main(void) {
  struct node *top = NULL;
  for (int pushed = 0; pushed < 4 && __VERIFIER_nondet_int(); pushed++) {
    struct node *node = malloc(sizeof *node);
    node->below = top;
    top = node;
  }
  free(top);
  return 0;
}
