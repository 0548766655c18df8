// mc --entry ones --algo shape --property all => TRUE
//   a closed set of
// mc --entry ones --property all => TRUE
// mc --entry ones --algo shape -DDEEP_TWO => UNKNOWN (the shapes do not rule out a failure
// mc --entry ones -DDEEP_TWO => FALSE(assertion)
// mc --entry backwards --algo shape --property all => TRUE
// mc --entry backwards --algo shape --property all -DCUT => UNKNOWN (the shapes do not rule out a leak
// mc --entry backwards --property all -DCUT => FALSE(valid-memtrack)
// mc --entry rings --algo shape --property all => TRUE
// mc --entry rings --algo shape -DFREE_FIRST => UNKNOWN (the shapes do not rule out a failure
// mc --entry rings -DFREE_FIRST => FALSE(valid-deref)
// mc --entry tree --algo shape --property all => TRUE
// mc --entry tree --algo shape -DUNSET => UNKNOWN (the shapes do not rule out a failure
// mc --entry counted --algo shape --property all => TRUE
// mc --entry counted --algo shape --property all -DFEWER => UNKNOWN (the shapes do not rule out a leak
#include <assert.h>
#include <mc.h>
#include <stddef.h>
#include <stdlib.h>

#define ANY __VERIFIER_nondet_bool()

struct node {
    struct node *next, *prev;
    int mark;
};

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block)
        exit(1);
    return block;
}

static struct node *push(struct node *next, int mark) {
    struct node *node = allocate(sizeof *node);
    *node = (struct node){next, NULL, mark};
    return node;
}

void ones(void) {
    struct node *list = NULL;
    while (ANY) {
        list = push(list, 1);
#ifdef DEEP_TWO
        if (list->next && list->next->next && list->next->next->next)
            list->next->next->next->mark = 2;
#endif
    }
    for (struct node *next; list; list = next) {
        assert(list->mark == 1);
        next = list->next;
        free(list);
    }
}

// Only the last node is kept, and the others are reached through the pointers back.
void backwards(void) {
    struct node *last = push(NULL, 0);
    while (ANY) {
        last->next = push(NULL, 1);
        last->next->prev = last;
        last = last->next;
#ifdef CUT
        if (last->prev->prev && last->prev->prev->prev)
            last->prev->prev->prev->prev = NULL;
#endif
    }
    for (struct node *earlier; last; last = earlier) {
        earlier = last->prev;
        assert(!earlier || earlier->mark == !!earlier->prev);
        free(last);
    }
}

// Linux's lists: cyclic, nested, and linked through members.
struct link {
    struct link *next, *prev;
};

struct group {
    int number;
    struct link siblings, members;
};

static void insert(struct link *new, struct link *head) {
    new->next = head, new->prev = head->prev;
    head->prev->next = new, head->prev = new;
}

void rings(void) {
    struct link groups = {&groups, &groups};
    while (ANY) {
        struct group *group = allocate(sizeof *group);
        group->members.next = group->members.prev = &group->members;
        insert(&group->siblings, &groups);
        while (ANY)
            insert(allocate(sizeof(struct link)), &group->members);
    }
    for (struct link *at = groups.prev, *earlier; at != &groups; at = earlier) {
        struct group *group = (struct group *)((char *)at - offsetof(struct group, siblings));
        for (struct link *member = group->members.next, *next; member != &group->members; member = next) {
            next = member->next;
            free(member);
        }
#ifdef FREE_FIRST
        if (at->prev != &groups && at->prev->prev != &groups)
            free(group);
#endif
        earlier = at->prev;
        free(group);
    }
}

struct branch {
    struct branch *parent, *left, *right;
};

static struct branch *leaf(struct branch *parent) {
    struct branch *new = allocate(sizeof *new);
    new->parent = parent, new->left = NULL;
#ifdef UNSET
    if (!parent || !parent->parent)
#endif
        new->right = NULL;
    return new;
}

void tree(void) {
    struct branch *at = leaf(NULL);
    while (ANY) {
        if (at->parent && ANY)
            at = at->parent;
        else if (ANY)
            at = at->left ? at->left : (at->left = leaf(at));
        else
            at = at->right ? at->right : (at->right = leaf(at));
    }
    while (at) {
        struct branch *next = at->left ? at->left : at->right;
        if (!next) {
            next = at->parent;
            if (next && next->left == at)
                next->left = NULL;
            else if (next)
                next->right = NULL;
            free(at);
        }
        at = next;
    }
}

void counted(void) {
    struct node *list = NULL;
    int length = 0;
    for (; length < 6 && ANY; length++)
        list = push(list, 0);
#ifdef FEWER
    length -= length == 5;
#endif
    for (struct node *next; length > 0; length--, list = next) {
        next = list->next;
        free(list);
    }
}
