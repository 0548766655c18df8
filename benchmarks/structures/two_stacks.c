// A queue of two stacks. The front is empty only if the whole queue is, so the oldest value is always at hand.
//
// options: --type 'struct queue' --invariant queue_ok --local-invariant stack_ok --operation enqueue
// options: --operation check_dequeue --error-function underflow
// small: --height 3 --values 0..1 --values size=0..3
// BUG=1 invariant: dequeue does not refill the front, and so never reads the back
// BUG=2 termination: refill copies the back's top node to the front without taking it off
// BUG=3 invariant: enqueue always pushes on the back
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

struct queue {
  struct stack front, back;
};

void underflow(void) { exit(1); }

int stack_ok(const struct stack *stack) {
  int count = 0;
  for (const struct node *node = stack->top; node != NULL; node = node->below) count++;
  return count == stack->size;
}

int queue_ok(const struct queue *queue) { return queue->front.top != NULL || queue->back.top == NULL; }

static void push(struct stack *stack, struct node *node) {
  node->below = stack->top;
  stack->top = node;
  stack->size++;
}

static struct node *pop(struct stack *stack) {
  struct node *node = stack->top;
  if (node == NULL) underflow();
  stack->top = node->below;
  stack->size--;
  return node;
}

static void refill(struct queue *queue) {
#if BUG == 2
  while (queue->back.top != NULL) queue->front.top = queue->back.top;
#else
  while (queue->back.top != NULL) push(&queue->front, pop(&queue->back));
#endif
}

void enqueue(struct queue *queue, int value) {
  struct node *node = malloc(sizeof *node);
  node->value = value;
#if BUG == 3
  push(&queue->back, node);
#else
  push(queue->front.top == NULL ? &queue->front : &queue->back, node);
#endif
}

int dequeue(struct queue *queue) {
  struct node *node = pop(&queue->front);
  int value = node->value;
  free(node);
#if BUG != 1
  if (queue->front.top == NULL) refill(queue);
#endif
  return value;
}

void check_dequeue(struct queue *queue) {
  int size = queue->front.size + queue->back.size;
  dequeue(queue);
  assert(queue->front.size + queue->back.size == size - 1);
}
