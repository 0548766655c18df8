// mc --property valid-memsafety --entry past_the_end --algo each => FALSE(valid-deref)
//   out of bounds: write of 4 bytes at offset 40 of table (40 bytes)
//   note: table is declared here
// mc --property valid-memsafety --entry before_the_start => FALSE(valid-deref)
//   read of 4 bytes at offset -4 of local (8 bytes)
// mc --property valid-memsafety --entry straddling => FALSE(valid-deref)
//   read of 4 bytes at offset 4 of a heap block (6 bytes)
// mc --property valid-memsafety --entry null => FALSE(valid-deref)
//   at offset 4 from a null pointer
// mc --property valid-memsafety --entry uninitialised => FALSE(valid-deref)
// mc --property valid-memsafety --entry freed => FALSE(valid-deref)
//   use after free
//   note: the block of 4 bytes was allocated here
//   note: it was freed here
// mc --property valid-memsafety --entry past_its_scope => FALSE(valid-deref)
//   use after the end of its lifetime
// mc --property valid-memsafety --entry past_its_return => FALSE(valid-deref)
// mc --property valid-memsafety --entry literal => FALSE(valid-deref)
//   read-only memory
// mc --property valid-memsafety --entry library => FALSE(valid-deref)
//   in strcpy()
// mc --property valid-memsafety --entry unchecked_malloc => TRUE
// mc --property valid-memsafety --entry unchecked_malloc --malloc-may-fail => FALSE(valid-deref)
// mc --property valid-memsafety --entry within --algo each => TRUE
#include <stdlib.h>
#include <string.h>

struct pair { int first, second; };
int table[10];

void past_the_end(unsigned i) { if (i <= 10) table[i] = 1; }
int before_the_start(int i) { int local[2] = {0}; return -1 <= i && i < 2 ? local[i] : 0; }
int straddling(void) { int *p = calloc(6, 1); return p[1]; }
int null(void) { struct pair *p = NULL; return p->second; }
int uninitialised(void) { int *p; return *p; }
int freed(void) { int *p = malloc(sizeof *p); free(p); return *p; }
int past_its_scope(void) { int *p; { int inner = 1; p = &inner; } return *p; }
static int *escape(void) { int inner = 1, *p = &inner; return p; }
int past_its_return(void) { return *escape(); }
void literal(void) { char *text = "abc"; text[0] = 'x'; }
void library(void) { char small[3]; strcpy(small, "abc"); }
void unchecked_malloc(void) { int *p = malloc(sizeof *p); *p = 1; free(p); }

int within(unsigned i) {
  int *end = &table[10];
  memcpy(end, table, 0);
  return i < 10 ? table[i] + end[-1] : 0;
}
