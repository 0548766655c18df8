// mc --entry operands --algo each => FALSE(assertion)
//   a choice of the order of evaluation
// mc --entry arguments => FALSE(assertion)
// mc --entry interleaved => FALSE(assertion)
// mc --entry read_and_call => FALSE(assertion)
// mc --entry struct_and_call => FALSE(assertion)
// mc --entry target_and_call => FALSE(valid-deref)
// mc --entry initialisers => FALSE(assertion)
// mc --entry exit_or_failure => FALSE(division-by-zero)
// mc --entry index_and_increment => FALSE(undefined-behaviour)
//   i is written and also accessed, with no sequence point between
// mc --entry increment_after_call => FALSE(undefined-behaviour)
// mc --entry two_increments => FALSE(undefined-behaviour)
// mc --entry increment_and_assignment => FALSE(undefined-behaviour)
// mc --entry swap_by_xor => FALSE(undefined-behaviour)
// mc --entry through_aliases => FALSE(undefined-behaviour)
// mc --entry assignment_through_alias => FALSE(undefined-behaviour)
// mc --entry fine_either_order --algo each => TRUE
// mc --entry update_and_call => FALSE(assertion)
// mc --entry fine_single_evaluation => TRUE
// mc --entry fine_sequenced => TRUE
// mc --entry fine_built_in => TRUE
// mc --entry fine_recursion => TRUE
#include <assert.h>
#include <stdlib.h>

struct pair { int low, high; };
static int counter, cells[2], *current = cells;
static struct pair shared;
static int next(void) { return ++counter; }
static int same(int x) { return x; }
static int join(int high, int low) { return 10 * high + low; }
static int step(int x) { return counter = 10 * counter + x; }
static int change(void) { return shared.low = 1; }
static int low_of(int other, struct pair pair) { return pair.low; }
static int drop(void) { current = 0; return 1; }
static int nonzero(int x) { if (!x) exit(1); return 0; }
static unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

void operands(void) { assert(next() - next() == -1); }
void arguments(void) { assert(join(next(), next()) == 21); }
void interleaved(void) { (void)(step(step(1) * 0 + 2) + step(3)); assert(counter != 132); }
void read_and_call(void) { assert(counter + next() == 2); }
void struct_and_call(void) { assert(low_of(change(), shared) == 1); }
void target_and_call(void) { *current = drop(); }
void initialisers(void) { struct pair pair = {next(), next()}; assert(pair.low == 1); }
int exit_or_failure(unsigned char x) { return nonzero(x) + 100 / x; }
void index_and_increment(void) { int i = 0; cells[i] = i++; }
int increment_after_call(void) { int i = 0; return (next(), i++) + (i + counter); }
int two_increments(void) { int i = 0; return join(i++, i++); }
void increment_and_assignment(void) { int i = 0; i = i++; }
void swap_by_xor(int a, int b) { a ^= b ^= a ^= b; }
int through_aliases(unsigned i) { return cells[0]++ + cells[i % 2]; }
void assignment_through_alias(unsigned i) { cells[0] = cells[i % 2]++; }

void fine_either_order(unsigned char x) { assert(next() + next() + x == 3 + x && counter == 2); }
void update_and_call(void) { int sum = counter++ + next(); assert(sum == 2 && counter == 1); }
void fine_single_evaluation(void) {
  int sum = counter++ + next();
  sum = (counter += 2) + next();
  assert(counter == 5 && (sum == 9 || sum == 8));
}
void fine_sequenced(_Bool which) {
  int i = 0, j = 0, *to = cells, *from = cells + 1;
  struct { unsigned a : 3, b : 3; } bits = {0};
  i = same(i++), i = (i++, 0), j = j++ && i;
  *to++ = *from++;
  counter += next();
  assert((which ? i++ : 0) + (which ? 0 : i++) == 0 && bits.a++ + bits.b++ == 0 && cells[0]++ + cells[1]++ == 0);
}
void fine_built_in(unsigned char x) {
  int sum = 0;
  sum = __builtin_add_overflow(x, 1, &sum);
  assert(sum == 0 && __sync_fetch_and_add(&sum, 1) + sum <= 1);
}
void fine_recursion(void) { assert(fibonacci(20) == 6765); }
