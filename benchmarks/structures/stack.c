// A linked stack that knows its size.
//
// options: --type 'struct stack' --invariant stack_ok --operation check_push --operation pop --error-function underflow
// small: --height 3 --values 0..1 --values size=0..3
// BUG=1 invariant: pop does not lower the size
// BUG=2 valid-deref: pop reads the node after it has freed it
// BUG=3 assertion: push stores the size in place of the value
#include <assert.h>
#include <stdlib.h>

struct node {
  int value;
  struct node *below;
};

struct stack {
  int size;
  struct node *top;
};

void underflow(void) { exit(1); }

int stack_ok(const struct stack *stack) {
  int count = 0;
  for (const struct node *node = stack->top; node != NULL; node = node->below) count++;
  return count == stack->size;
}

void push(struct stack *stack, int value) {
  struct node *node = malloc(sizeof *node);
#if BUG == 3
  node->value = stack->size;
#else
  node->value = value;
#endif
  node->below = stack->top;
  stack->top = node;
  stack->size++;
}

int pop(struct stack *stack) {
  struct node *node = stack->top;
  if (node == NULL) underflow();
  int value = node->value;
#if BUG == 2
  free(node);
  stack->top = node->below;
#else
  stack->top = node->below;
  free(node);
#endif
#if BUG != 1
  stack->size--;
#endif
  return value;
}

void check_push(struct stack *stack, int value) {
  push(stack, value);
  assert(stack->top->value == value);
}
