// A doubly linked list, with a local invariant.
//
// options: --type 'struct list' --link previous --link last --invariant list_ok --local-invariant node_ok
// options: --operation insert_at --operation remove_value --operation reverse
// small: --height 4 --values 0..1 --values index=0..4
// BUG=1 invariant: insert_at does not link the next node back
// BUG=2 invariant: remove_value does not move `last`
// BUG=3 invariant: reverse does not move `last`
#include <stdlib.h>

struct node {
  int value;
  struct node *previous, *next;
};

struct list {
  struct node *first, *last;
};

int node_ok(const struct node *node) { return node->next == NULL || node->next->previous == node; }

int list_ok(const struct list *list) {
  if (list->first == NULL) return list->last == NULL;
  return list->first->previous == NULL && list->last != NULL && list->last->next == NULL;
}

void insert_at(struct list *list, int index, int value) {
  struct node *before = NULL, *after = list->first;
  for (; index > 0 && after != NULL; index--) {
    before = after;
    after = after->next;
  }
  struct node *node = malloc(sizeof *node);
  *node = (struct node){value, before, after};
  if (before == NULL) list->first = node;
  else before->next = node;
  if (after == NULL) list->last = node;
#if BUG != 1
  else after->previous = node;
#endif
}

void remove_value(struct list *list, int value) {
  struct node *node = list->first;
  while (node != NULL && node->value != value) node = node->next;
  if (node == NULL) return;
  if (node->previous == NULL) list->first = node->next;
  else node->previous->next = node->next;
  if (node->next != NULL) node->next->previous = node->previous;
#if BUG != 2
  else list->last = node->previous;
#endif
  free(node);
}

void reverse(struct list *list) {
  struct node *node = list->first;
#if BUG != 3
  list->last = node;
#endif
  while (node != NULL) {
    struct node *next = node->next;
    node->next = node->previous;
    node->previous = next;
    list->first = node;
    node = next;
  }
}
