// A linked queue with a pointer to its last node.
//
// options: --type 'struct queue' --link tail --invariant queue_ok --operation enqueue --operation dequeue
// options: --error-function underflow
// small: --height 4 --values 0..1
// BUG=1 invariant: dequeue leaves the tail, which it never reads, on the node that it frees
// BUG=2 invariant: enqueue does not move the tail
// BUG=3 valid-deref: enqueue takes it that there is a tail
#include <stdlib.h>

struct node {
  int value;
  struct node *next;
};

struct queue {
  struct node *head;
  struct node *tail;
};

void underflow(void) { exit(1); }

int queue_ok(const struct queue *queue) {
  const struct node *last = NULL;
  for (const struct node *node = queue->head; node != NULL; node = node->next) last = node;
  return queue->tail == last;
}

void enqueue(struct queue *queue, int value) {
  struct node *node = malloc(sizeof *node);
  node->value = value;
  node->next = NULL;
#if BUG != 3
  if (queue->tail == NULL) queue->head = node;
  else
#endif
    queue->tail->next = node;
#if BUG != 2
  queue->tail = node;
#endif
}

int dequeue(struct queue *queue) {
  struct node *node = queue->head;
  if (node == NULL) underflow();
  int value = node->value;
  queue->head = node->next;
#if BUG != 1
  if (queue->head == NULL) queue->tail = NULL;
#endif
  free(node);
  return value;
}
