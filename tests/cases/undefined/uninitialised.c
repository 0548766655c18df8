// mc --entry field --algo each => FALSE(initialised)
//   an uninitialised value decides a branch, read at offset 4 of options (8 bytes)
//   help: if it stands for any input
// mc --entry field --skip initialised => TRUE
//   uninitialised values are arbitrary
// mc --entry one_path --algo each => FALSE(initialised)
//   an uninitialised value decides a branch: value
// mc --entry through_copies --algo each => FALSE(initialised)
// mc --entry as_an_index => FALSE(initialised)
// mc --entry as_a_pointer => FALSE(initialised)
// mc --entry as_a_size => FALSE(initialised)
// mc --entry in_a_sum => FALSE(initialised)
// mc --entry in_a_float => FALSE(initialised)
// mc --entry to_an_unknown_function => FALSE(initialised)
//   leaves the program
// mc --entry as_the_result => FALSE(initialised)
// mc --entry missing_return --algo each => FALSE(undefined-behaviour)
//   the value of sign() is used, but it has returned none
// mc --entry missing_return --skip undefined-behaviour => FALSE(initialised)
// mc --entry other_bit_field => FALSE(initialised)
// mc --entry one_element_short --algo bmc => FALSE(initialised)
// mc --entry second_iteration => FALSE(initialised)
// mc --entry past_a_jump => FALSE(initialised)
// mc --entry padding => FALSE(initialised)
// mc --entry padding --property assertions => FALSE(assertion)
// mc --entry fine_copies --algo each => TRUE
// mc --entry fine_bits --algo each => TRUE
// mc --entry fine_unused_result => TRUE
// mc --entry fine_cleared_padding => TRUE
// mc --entry fine_filled_in_a_loop => TRUE
#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct options { int verbose, retries; };
struct result { _Bool ok; int value; };
struct flags { unsigned ready : 1, mode : 3; };
struct key { char kind; long id; };
void report(int);

static void defaults(struct options *options) { options->verbose = 0; }
static int same(int value) { return value; }
static int sign(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}
static struct result parse(int letter) {
  struct result result;
  result.ok = letter >= '0' && letter <= '9';
  if (result.ok) result.value = letter - '0';
  return result;
}

int field(int x) {
  struct options options;
  defaults(&options);
  return x == 77 && options.retries > 3 ? 1 : 0;
}
int one_path(int x) {
  int value;
  if (x != 12345) value = 1;
  if (value) return 1;
  return 0;
}
int through_copies(int x) {
  int first[2], second[2], value;
  first[0] = 0;
  if (x != 4321) value = 2;
  first[1] = same(value);
  memcpy(second, first, sizeof first);
  return second[1] == 2 ? 1 : 0;
}
int as_an_index(void) { unsigned char i; static int table[256]; return table[i]; }
int as_a_pointer(void) { int *p; return *p; }
void as_a_size(void) { unsigned char n; free(malloc(n)); }
int in_a_sum(int x) { int sum; sum += x; return 0; }
int in_a_float(void) { double d; return d * 2 > 1 ? 1 : 0; }
void to_an_unknown_function(void) { int x; report(x); }
int as_the_result(void) { int x; return x; }
int missing_return(int x) { return sign(x) == 5 ? 1 : 0; }
int other_bit_field(void) { struct flags flags; flags.ready = 1; return flags.mode ? 1 : 0; }
int one_element_short(unsigned i) {
  int cells[4];
  for (int k = 0; k < 3; k++) cells[k] = k;
  return i < 4 && cells[i] ? 1 : 0;
}
int second_iteration(void) {
  for (int i = 0; i < 2; i++) {
    int last[1];
    if (i == 1 && last[0]) return 1;
    last[0] = 0;
  }
  return 0;
}
int past_a_jump(void) {
  goto use;
  int x = 1;
use:
  return x ? 1 : 0;
}
void padding(char kind, long id) {
  struct key a = {kind, id}, b = {kind, id};
  assert(memcmp(&a, &b, sizeof a) == 0);
}

void fine_copies(int letter) {
  struct result result = parse(letter), copies[2];
  copies[0] = result;
  copies[1] = copies[0];
  assert(!copies[1].ok || copies[1].value <= 9);
  assert(!result.ok || result.value >= 0);
}
void fine_bits(unsigned mode) {
  struct flags flags;
  unsigned word;
  flags.mode = mode;
  word = (word & ~0xffu) | 5;
  assert(flags.mode == mode % 8 && (word << 24) >> 24 == 5);
}
void fine_unused_result(int x) { sign(x); }
void fine_cleared_padding(char kind) {
  struct key a = {0}, b;
  memset(&b, 0, sizeof b);
  a.kind = b.kind = kind;
  assert(memcmp(&a, &b, sizeof a) == 0);
}
int fine_filled_in_a_loop(unsigned i) {
  int cells[20];
  for (int k = 0; k < 20; k++) cells[k] = k;
  return i < 20 && cells[i] ? 1 : 0;
}
