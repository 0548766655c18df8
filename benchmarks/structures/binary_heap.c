// A binary min-heap in an array.
//
// options: --type 'struct heap' --invariant heap_ok --operation insert --operation check_extract
// options: --error-function overflow --error-function underflow
// small: -DCAPACITY=5 --values 0..2 --values size=0..5
// BUG=1 invariant: extract never reads the right child
// BUG=2 invariant: insert lifts the key by one level at most
// BUG=3 valid-deref: insert lets in one key too many
#include <assert.h>
#include <stdlib.h>

#ifndef CAPACITY
#define CAPACITY 15
#endif

struct heap {
  int size;
  int keys[CAPACITY];
};

void overflow(void) { exit(1); }
void underflow(void) { exit(1); }

int heap_ok(const struct heap *heap) {
  if (heap->size < 0 || heap->size > CAPACITY) return 0;
  for (int child = 1; child < heap->size; child++)
    if (heap->keys[(child - 1) / 2] > heap->keys[child]) return 0;
  return 1;
}

void insert(struct heap *heap, int key) {
#if BUG == 3
  if (heap->size > CAPACITY) overflow();
#else
  if (heap->size == CAPACITY) overflow();
#endif
  int hole = heap->size++;
  while (hole > 0 && heap->keys[(hole - 1) / 2] > key) {
    heap->keys[hole] = heap->keys[(hole - 1) / 2];
    hole = (hole - 1) / 2;
#if BUG == 2
    break;
#endif
  }
  heap->keys[hole] = key;
}

int extract(struct heap *heap) {
  if (heap->size == 0) underflow();
  int least = heap->keys[0], key = heap->keys[--heap->size], hole = 0;
  for (int child = 1; child < heap->size; child = 2 * hole + 1) {
#if BUG != 1
    if (child + 1 < heap->size && heap->keys[child + 1] < heap->keys[child]) child++;
#endif
    if (key <= heap->keys[child]) break;
    heap->keys[hole] = heap->keys[child];
    hole = child;
  }
  heap->keys[hole] = key;
  return least;
}

void check_extract(struct heap *heap) {
  int least = extract(heap);
  assert(heap->size == 0 || least <= heap->keys[0]);
}
