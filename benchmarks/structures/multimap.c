// Two types of node: a sorted list of keys, each with a list of values that is never empty.
//
// options: --type 'struct multimap' --link group --local-invariant group_ok --operation add --operation drop_one
// small: --height 3 --objects 3 --values 0..1 --values key=0..2
// BUG=1 invariant: drop_one keeps a group that it has emptied
// BUG=2 invariant: add does not tell an item its group
#include <stdlib.h>

struct item {
  int value;
  struct group *group;
  struct item *next;
};

struct group {
  int key;
  struct item *items;
  struct group *next;
};

struct multimap {
  struct group *groups;
};

int group_ok(const struct group *group) {
  for (const struct item *item = group->items; item != NULL; item = item->next)
    if (item->group != group) return 0;
  return group->items != NULL && (group->next == NULL || group->key < group->next->key);
}

static struct group **find(struct multimap *map, int key) {
  struct group **place = &map->groups;
  while (*place != NULL && (*place)->key < key) place = &(*place)->next;
  return place;
}

void add(struct multimap *map, int key, int value) {
  struct group **place = find(map, key), *group = *place;
  if (group == NULL || group->key != key) {
    group = malloc(sizeof *group);
    *group = (struct group){key, NULL, *place};
    *place = group;
  }
  struct item *item = calloc(1, sizeof *item);
  item->value = value;
#if BUG != 2
  item->group = group;
#endif
  item->next = group->items;
  group->items = item;
}

void drop_one(struct multimap *map, int key) {
  struct group **place = find(map, key), *group = *place;
  if (group == NULL || group->key != key) return;
  struct item *item = group->items;
  group->items = item->next;
  free(item);
#if BUG != 1
  if (group->items == NULL) {
    *place = group->next;
    free(group);
  }
#endif
}
