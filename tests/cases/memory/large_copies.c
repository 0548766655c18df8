// mc --entry unread --malloc-never-fails => FALSE(assertion)
// mc --entry copies_agree --property assertions --algo each => TRUE
// mc --entry copies_fail_together --property assertions => FALSE(assertion)
// mc --entry filled => FALSE(unreach-call)
#include <assert.h>
#include <mc.h>
#include <stdlib.h>
#include <string.h>

struct big { int count; char data[1 << 28]; };

void unread(int count) {
  struct big *a = malloc(sizeof *a), *b = malloc(sizeof *b);
  a->count = count;
  *b = *a;
  assert(b->count != 42);
}

static char *a, *b;
static void copy_twice(void) {
  a = malloc(1 << 20), b = malloc(1 << 20);
  memcpy(b + 7, a + 3000, 500000);
  memmove(b + 600000, b + 100, 300000);
}
void copies_agree(void) { copy_twice(), assert(b[700000] == a[103093] && b[7] == a[3000]); }
void copies_fail_together(void) { copy_twice(), assert(b[700000] != 5 || a[103093] != 5 || a[103094] != 6 || b[100102] != 7); }

// The interpreter replays a failure, so it must pass both assertions.
void filled(void) {
  static char source[1 << 20], target[1 << 20];
  source[5000] = 1, target[9000] = 2;
  memset(source + 100, 3, 4000), memset(source + 6000, 4, 100000);
  memcpy(target + 1, source, 200000);
  assert(target[100] == 0 && target[101] == 3 && target[4100] == 3 && target[4101] == 0 && target[5001] == 1);
  assert(target[6000] == 0 && target[9000] == 4 && target[106000] == 4 && target[106001] == 0);
  reach_error();
}
