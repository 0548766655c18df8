// Any sequence of utlist's operations on a list of any length. -DKIND=LL, DL or CDL chooses the kind of list.
#include <assert.h>
#include <mc.h>
#include <stdlib.h>
#include <utlist.h>

#define JOIN(kind, operation) kind##_##operation
#define NAME(kind, operation) JOIN(kind, operation)
#define LIST(operation) NAME(KIND, operation)
#define IS_CYCLIC_CDL 1

struct item {
    int key;
    struct item *next, *prev;
};

static int compare(const struct item *a, const struct item *b) { return (a->key > b->key) - (a->key < b->key); }

static struct item *make(void) {
    struct item *item = calloc(1, sizeof *item);
    if (!item)
        exit(1);
    item->key = __VERIFIER_nondet_int();
    return item;
}

int main(void) {
    struct item *list = NULL;
    while (__VERIFIER_nondet_bool()) {
        struct item *some, *new;
        int key = __VERIFIER_nondet_int();
        LIST(FOREACH)(list, some) if (some->key == key) break;
        switch (__VERIFIER_nondet_int()) {
        case 0: new = make(); LIST(PREPEND)(list, new); break;
        case 1: new = make(); LIST(APPEND)(list, new); break;
        case 2: new = make(); LIST(PREPEND_ELEM)(list, some, new); break;
        case 3: new = make(); LIST(APPEND_ELEM)(list, some, new); break;
        case 4: new = make(); LIST(INSERT_INORDER)(list, new, compare); break;
        case 5:
            if (some) {
                new = make();
                LIST(REPLACE_ELEM)(list, some, new);
                free(some);
            }
            break;
        case 6:
            if (some) {
                LIST(DELETE)(list, some);
                free(some);
            }
            break;
        case 7: {
            unsigned count;
            LIST(COUNT)(list, some, count);
            break;
        }
#if !NAME(IS_CYCLIC, KIND)
        case 8: {
            struct item *other = NULL;
            while (__VERIFIER_nondet_bool()) {
                new = make();
                LIST(PREPEND)(other, new);
            }
            LIST(CONCAT)(list, other);
            break;
        }
#endif
        }
    }
    struct item *item, *first;
#if NAME(IS_CYCLIC, KIND)
    struct item *second;
    LIST(FOREACH_SAFE)(list, item, first, second) {
#else
    LIST(FOREACH_SAFE)(list, item, first) {
#endif
        LIST(DELETE)(list, item);
        free(item);
    }
    assert(!list);
}
