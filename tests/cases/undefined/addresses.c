// Each of these fails for some placing of the objects.
// mc --entry end_as_a_number => FALSE(assertion)
// mc --entry end_among_others --algo bmc => FALSE(assertion)
// mc --entry end_as_a_pointer => FALSE(assertion)
// mc --entry reused_through_a_union --malloc-never-fails => FALSE(assertion)
// mc --entry reused_as_a_pointer --malloc-never-fails => FALSE(assertion)
// mc --entry reused_with_a_way_back --malloc-never-fails => FALSE(assertion)
// mc --entry reused_byte_for_byte --malloc-never-fails => FALSE(assertion)
// mc --entry reused_by_another_site --malloc-never-fails => FALSE(assertion)
// mc --entry forged => FALSE(assertion)
// mc --entry from_another_object --property assertions => FALSE(assertion)
// mc --entry tested_number --algo each => FALSE(assertion)
// mc --entry tested_displacement --algo each => FALSE(assertion)
// mc --entry fine_device => TRUE
//   no object lies at an address that the program gives as a constant
// mc --entry fine_distinct --algo each => TRUE
// mc --entry fine_tagged --algo bmc => TRUE
// mc --entry fine_tag_in_a_sum => TRUE
// mc --entry fine_rounded_up => TRUE
// mc --entry tag_too_large => FALSE(assertion)
// mc --entry fine_round_trip --algo each => TRUE
#include <assert.h>
#include <mc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int a[4], b[4];

void end_as_a_number(void) { assert((uintptr_t)(a + 4) != (uintptr_t)b); }
void end_among_others(unsigned i) { assert(i > 4 || (uintptr_t)(a + i) != (uintptr_t)b); }
void end_as_a_pointer(void) { assert(a + 4 != b); }
void reused_through_a_union(void) {
  union { void *pointer; uintptr_t number; } first, second;
  first.pointer = malloc(8);
  uintptr_t old = first.number;
  free(first.pointer);
  second.pointer = malloc(8);
  assert(second.number != old);
}
void reused_as_a_pointer(void) {
  void *first = malloc(8);
  free(first);
  assert(malloc(8) != first);
}
void reused_with_a_way_back(void) {
  uintptr_t old = (uintptr_t)malloc(8);
  free((void *)old);
  assert((uintptr_t)malloc(8) != old);
}
void reused_byte_for_byte(void) {
  void *first = malloc(8), *second;
  free(first);
  second = malloc(8);
  assert(memcmp(&first, &second, sizeof first) != 0);
}
void reused_by_another_site(void) {
  void *first = malloc(1);
  uintptr_t old = (uintptr_t)first;
  free(first);
  uintptr_t new = (uintptr_t)malloc(1);
  assert(old != new);
}
void forged(void) {
  int *p;
  __VERIFIER_nondet_memory(&p, sizeof p);
  assert(p != a);
}
void from_another_object(unsigned key) {
  long *base = calloc(1, 8), *node = calloc(1, 8);
  intptr_t slot = ((intptr_t)node - (intptr_t)base) / 8;
  if (key * 2654435761u == 0x12345678) *(long *)((intptr_t)base + slot * 8) = 1;
  assert(*node == 0);
}

void fine_distinct(unsigned i) {
  void *sentinel = (void *)1;
  assert(&a[i % 4] != b && (uintptr_t)&a[i % 4] != (uintptr_t)b && sentinel != a);
}
void fine_round_trip(unsigned i) {
  int *end = (int *)(uintptr_t)(a + 4), *some = (int *)((uintptr_t)a + i % 4 * sizeof(int));
  assert(end[-1] == 0 && *some == 0);
}
void fine_tagged(unsigned char in) {
  for (int i = 0; i < 2; i++) {
    long *block = calloc(2, 8);
    uintptr_t word = (uintptr_t)block | ((in & 134) == 0 ? 0 : in < 4 ? in : 3);
    if (block) assert(*(long *)(word & ~(uintptr_t)3) == 0);
  }
}
static unsigned untag(unsigned tag) {
  long pair[2] = {1, 2};
  uintptr_t word = (uintptr_t)pair | tag;
  return *(long *)(word & ~(uintptr_t)3) + (word & 3);
}
void fine_tag_in_a_sum(unsigned char in) { assert(untag(in % 4) + untag(3) == 5 + in % 4); }
void tag_too_large(void) { _Alignas(16) long pair[2] = {1, 2}; assert(*(long *)(((uintptr_t)pair | 8) & ~(uintptr_t)3) == 1); }
void fine_rounded_up(void) {
  char bytes[12] = {0};
  assert(*(char *)(((uintptr_t)bytes + 7) & ~(uintptr_t)7) == 0);
}
void tested_number(uintptr_t number) {
  if (number != 0x404010 || number != (uintptr_t)a) return;
  while (__VERIFIER_nondet_bool()) {}
  assert((int *)number != a);
}
void tested_displacement(uintptr_t distance) {
  static int other[4];
  if (distance != 4096 || (uintptr_t)a + distance != (uintptr_t)other) return;
  while (__VERIFIER_nondet_bool()) {}
  assert((int *)((uintptr_t)a + distance) != other);
}
void fine_device(void) { int *device = (int *)0x40001000; assert(device != a); }
