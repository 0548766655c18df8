// mc --entry same_line => TRUE
//   no-overflow is waived at waivers.c:16
// mc --entry line_above => TRUE
// mc --entry pragma => TRUE
// mc --entry library_call => TRUE
// mc --entry other_library_call => FALSE(valid-deref)
// mc --entry other_label => FALSE(division-by-zero)
// mc --entry next_line_only => FALSE(no-overflow)
// mc --entry in_a_string => FALSE(no-overflow)
// mc --entry next_line_only --skip no-overflow,abort => TRUE
//   Not checked: abort, no-overflow, valid-memtrack, termination.
// mc --entry next_line_only --signed-overflow wrap => TRUE
// mc --skip no-such-label => error
#include <string.h>
static const char word[2] = "ab";
int same_line(int x) { return x + 1; } // mc: skip no-overflow because it is a hash
int line_above(int x, int y) {
  /* mc: skip division-by-zero, no-overflow */

  return x /
         y;
}
int pragma(int x) {
#pragma mc skip no-overflow
  return -x;
}
void library_call(void) { strnlen(word, 3); } // mc: skip valid-deref
void other_library_call(void) {
  strnlen(word, 2); // mc: skip valid-deref
  strnlen(word, 3);
}
int other_label(int x) { return 1 / x; } // mc: skip no-overflow
int next_line_only(int x) {
  // mc: skip no-overflow
  x++;
  return x + 1;
}
int in_a_string(int x) { return x + *"// mc: skip no-overflow"; }
