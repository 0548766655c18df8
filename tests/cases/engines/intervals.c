// mc --entry walk --algo intervals => TRUE
//   Proved by intervals
// mc --entry walk -DSTEP=2 => FALSE(valid-deref)
// mc --entry walk -DSTEP=2 --algo intervals => UNKNOWN (the ranges do not rule out a failure at intervals.c:
// mc --entry compact --algo intervals => TRUE
// mc --entry duplicate --algo intervals => TRUE
// mc --entry duplicate -DSPARE=0 => FALSE(valid-deref)
// mc --entry copy_if_short --algo intervals => TRUE
// mc --entry copy_if_short -DSPARE=0 => FALSE(valid-deref)
// mc --entry blocks --algo intervals => TRUE
// mc --entry parse_number --algo intervals => TRUE
// mc --entry stack --algo intervals => TRUE
// mc --entry stack -DSPARE=0 --algo intervals => UNKNOWN
// mc --entry fill_then_read --algo intervals => TRUE
// mc --entry through_callback --algo intervals => TRUE
// mc --entry recursive --algo intervals => TRUE
// mc --entry count --algo intervals => TRUE
//   i < 1000001
#include <assert.h>
#include <mc.h>
#include <stdlib.h>
#include <string.h>

#ifndef STEP
#define STEP 1
#endif
#ifndef SPARE
#define SPARE 1
#endif

static char *any_string(unsigned length) {
  __VERIFIER_assume(length <= 1 << 30);
  char *text = malloc(length + 1);
  __VERIFIER_assume(text != 0);
  __VERIFIER_nondet_memory(text, length);
  text[length] = 0;
  return text;
}

void walk(unsigned length) {
  for (char *p = any_string(length); *p; p += STEP) {}
}

// The writes stay behind the reads, so they never reach the terminator.
void compact(unsigned length) {
  char *from = any_string(length), *to = from;
  for (; *from; from++)
    if (*from != ' ') *to++ = *from;
  *to = 0;
}

void duplicate(unsigned length) {
  char *text = any_string(length), *copy = malloc(strlen(text) + SPARE);
  if (copy) strcpy(copy, text);
}

void copy_if_short(unsigned length) {
  char name[16], *text = any_string(length);
  if (strlen(text) + SPARE <= sizeof name) strcpy(name, text);
}

// The pointer, what is left and the inner count keep one equation.
unsigned blocks(unsigned left) {
  const char *p = any_string(left);
  unsigned sum = 0;
  while (left >= 40) {
    left -= 40;
    int pairs = 20;
    do sum += p[0] + p[1], p += 2; while (--pairs);
  }
  while (left--) sum += *p++;
  return sum;
}

long parse_number(unsigned length) { return strtol(any_string(length), 0, 10); }

// Only the entries below the top are initialised.
int stack(unsigned length) {
  int entries[4], top = 0, sum = 0;
  for (char *p = any_string(length); *p; p++)
    if (*p == '(' && top < 4) entries[top++] = 1;
    else if (*p == '?' && top >= SPARE && top < 4) sum = entries[top - SPARE] > 0;
  return sum;
}

void fill_then_read(unsigned count, unsigned index) {
  __VERIFIER_assume(index < count && count <= 1 << 20);
  int *cells = malloc(count * sizeof *cells);
  if (!cells) return;
  for (unsigned i = 0; i < count; i++) cells[i] = 1 + i % 4;
  assert(cells[index] != 0);
}

// The indexed member makes the pointers beside it bytes.
struct reader { char last[4]; const char *next; int (*read)(struct reader *); };
static int read_byte(struct reader *reader) { return reader->last[*reader->next & 3] = *reader->next; }
void through_callback(unsigned length) {
  struct reader reader = { "", any_string(length), read_byte };
  while (reader.read(&reader)) reader.next++;
}

static int table[100];
static void descend(int depth) {
  table[depth] = 1;
  if (depth > 0) descend(depth - 1);
}
void recursive(void) { while (__VERIFIER_nondet_bool()) descend(99); }

void count(void) {
  int i = 3;
  while (i < 1000000) i++;
  assert(i == 1000000);
}
