/* nghttp2's priority queue gives back in order any keys that it was given. scripts/real_library.py runs this. */
#include <assert.h>
#include <mc.h>

#include "nghttp2_pq.h"

/* One more than the queue's first capacity, so that it grows. */
#define COUNT 5

struct item {
    nghttp2_pq_entry entry;
    int key;
    int is_queued;
};

static int less(const void *left, const void *right) {
    return ((const struct item *)left)->key < ((const struct item *)right)->key;
}

int main(void) {
    struct item items[COUNT];
    nghttp2_pq queue;
    nghttp2_pq_init(&queue, less, nghttp2_mem_default());
    for (int i = 0; i < COUNT; i++) {
        /* The queue only compares keys, and eight values give every order of five. */
        items[i].key = __VERIFIER_nondet_int() & 7;
        items[i].is_queued = 1;
        assert(nghttp2_pq_push(&queue, &items[i].entry) == 0);
    }
    int previous = -__INT_MAX__ - 1;
    for (int i = 0; i < COUNT; i++) {
        struct item *least = (struct item *)nghttp2_pq_top(&queue);
        assert(least->is_queued && previous <= least->key);
        least->is_queued = 0;
        previous = least->key;
        nghttp2_pq_pop(&queue);
    }
    assert(nghttp2_pq_empty(&queue));
    nghttp2_pq_free(&queue);
}
