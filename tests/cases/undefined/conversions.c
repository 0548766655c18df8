// mc --entry to_int -DLOW=-2147483649.0 -DHIGH=0 => FALSE(valid-conversion)
//   -2147483649.0 does not fit an integer of 32 bits
// mc --entry to_int -DLOW=0 -DHIGH=2147483648.0 => FALSE(valid-conversion)
// mc --entry to_int -DLOW=-2147483648.9 -DHIGH=2147483647.9 => TRUE
// mc --entry to_byte -DLOW=-1 -DHIGH=0 => FALSE(valid-conversion)
// mc --entry to_byte -DLOW=0 -DHIGH=256 => FALSE(valid-conversion)
// mc --entry to_byte -DLOW=-0.9 -DHIGH=255.9 => TRUE
// mc --entry not_a_number => FALSE(valid-conversion)
// mc --entry constant => FALSE(valid-conversion)
// mc --entry negative_shift => FALSE(no-overflow)
// mc --entry negative_shift --signed-overflow wrap => TRUE
// mc --entry truth_from_bytes --algo each => FALSE(valid-conversion)
//   a _Bool holds
// mc --entry truth_from_memset => FALSE(valid-conversion)
// mc --entry truth_in_a_copy => FALSE(valid-conversion)
// mc --entry unset_truth => FALSE(initialised)
// mc --entry to_bit_field => FALSE(valid-conversion)
// mc --entry fine_copy_of_unset_truth => TRUE
// mc --entry fine_truths => TRUE
#include <string.h>
#ifndef LOW
#define LOW 0
#define HIGH 0
#endif

int to_int(double x) { return x >= LOW && x <= HIGH ? (int)x : 0; }
int to_byte(float x) { return x >= LOW && x <= HIGH ? (unsigned char)x : 0; }
int not_a_number(double x) { return x < 0 || x > 1 ? 0 : (int)x; }
int constant(void) { return (int)1e20; }
int negative_shift(signed char x) { return x << 1; }
int truth_from_bytes(unsigned char byte) { _Bool truth; memcpy(&truth, &byte, 1); return truth; }
int truth_from_memset(void) { _Bool truths[4]; memset(truths, 0xff, sizeof truths); return truths[2]; }
struct reply { _Bool ok; char code; };
int truth_in_a_copy(void) { struct reply first; memset(&first, 7, sizeof first); struct reply second = first; return second.ok; }
void unset_truth(void) { _Bool truths[1], copy = truths[0]; }
void to_bit_field(void) { struct { int small : 3; } bits; bits.small = 4.0; }
void fine_copy_of_unset_truth(char x) { struct reply first; ((char *)&first)[x % 1 + 1] = x; struct reply second = first; }
int fine_truths(unsigned i, int x) {
  static _Bool seen[1000];
  for (unsigned k = 0; k < i && k < 1000; k++) seen[k] = x;
  return seen[i % 1000];
}
