// Sorting through pointers: few paths, and a hard formula if they are merged.
// mc -DLAST=4 => TRUE
// mc -DLAST=3 => FALSE(assertion)
#include <assert.h>
#include <mc.h>

struct item {
  int key;
  struct item *next;
};

int main(void) {
  struct item items[4], *sorted = 0;
  for (int i = 0; i < 4; i++) {
    struct item **place = &sorted;
    items[i].key = __VERIFIER_nondet_int();
    while (i < LAST && *place && (*place)->key < items[i].key) place = &(*place)->next;
    items[i].next = *place;
    *place = &items[i];
  }
  for (struct item *item = sorted; item->next; item = item->next) assert(item->key <= item->next->key);
}
