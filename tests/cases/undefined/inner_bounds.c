// mc --entry member --algo each => FALSE(valid-deref)
//   index 8 of an array of 8 elements
// mc --entry member --property valid-memsafety => TRUE
// mc --entry column => FALSE(valid-deref)
// mc --entry column_of_variable_row => FALSE(valid-deref)
// mc --entry before_a_member => FALSE(valid-deref)
// mc --entry through_a_callee --algo each => FALSE(valid-deref)
//   at offset 8 of an array of 8 bytes within ring
// mc --entry through_a_result => FALSE(valid-deref)
// mc --entry string_into_member => FALSE(valid-deref)
// mc --entry string_into_row => FALSE(valid-deref)
// mc --entry block_into_member => FALSE(valid-deref)
// mc --entry block_into_row => FALSE(valid-deref)
// mc --entry block_into_row_of_numbers => FALSE(valid-deref)
//   runs past a row of 16 bytes
// mc --entry comparison_past_row => FALSE(valid-deref)
// mc --entry fine_rows_of_numbers => TRUE
// mc --entry through_memory --algo each => FALSE(valid-deref)
//   at offset 8 of an array of 8 bytes within ring
// mc --entry among_stored_pointers --algo each => FALSE(valid-deref)
// mc --entry through_a_copy => FALSE(valid-deref)
// mc --entry fine_stored_pointers --algo each => TRUE
// mc --entry fine_overwritten => TRUE
// mc --entry fine_rows_of_text => TRUE
// mc --entry outer_index => FALSE(valid-deref)
// mc --entry wrapping_index => FALSE(valid-deref)
// mc --entry short_block --malloc-never-fails => FALSE(valid-deref)
// mc --entry constant_with_address => FALSE(valid-deref)
//   read-only memory
// mc --entry constant_local => FALSE(valid-deref)
// mc --entry fine_constant_local => TRUE
// mc --entry discarded_scalar => FALSE(valid-deref)
// mc --entry discarded_struct => FALSE(valid-deref)
// mc --entry fine_trailing => TRUE
// mc --entry fine_container_of --algo each => TRUE
// mc --entry fine_whole_object => TRUE
// mc --entry fine_walk => TRUE
#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct ring { int id; char data[8]; unsigned head; };
struct text { size_t length; char bytes[1]; };
struct pair { long first; char second; };
static struct ring ring;
static int grid[3][4];
static const struct { int level; const char *name; } config = {1, "a"};

static void put(char *to, unsigned at) { to[at] = 1; }
static char *data_of(struct ring *ring) { return ring->data; }
static struct ring *owner(char *data) { return (struct ring *)(data - offsetof(struct ring, data)); }

void member(unsigned i) { if (i <= 8) ring.data[i] = 0; }
int column(unsigned i) { return i <= 4 ? grid[0][i] : 0; }
void column_of_variable_row(unsigned char n) { if (n) { int rows[2][n]; rows[0][n] = 0; } }
void before_a_member(int i) { if (i >= -1 && i < 8) ring.data[i] = 0; }
void through_a_callee(unsigned i) { if (i <= 8) put(ring.data, i); }
void through_a_result(void) { data_of(&ring)[9] = 0; }
void string_into_member(void) { strcpy(ring.data, "ten chars!"); }
void string_into_row(void) { char names[2][4]; strcpy(names[0], "four"); }
void block_into_member(void) { memset(ring.data, 0, 9); }
void block_into_row(void) { char names[3][4]; memcpy(names[1], "seven", 6); }
void fine_rows_of_text(unsigned n) {
  char names[3][4];
  memset(names[0], 0, sizeof names);
  memmove(names[0], names[1], n % 3 * sizeof names[0]);
}
void block_into_row_of_numbers(unsigned n) { if (n <= 5) memset(grid[1], 0, n * sizeof(int)); }
int comparison_past_row(unsigned n) { char names[3][4] = {0}; return n <= 5 && memcmp(names[1], "seven", n * sizeof(char)); }
void fine_rows_of_numbers(unsigned n) {
  size_t bytes = n % 3 * sizeof grid[0];
  memset(grid[1], 0, bytes), memset(grid[2], 0, n % 5 * sizeof(int)), memset(grid[0], 0, n % 13 * sizeof(int));
}
static void keep(char **out, char *value) { *out = value; }
void through_memory(unsigned i) { char *kept; keep(&kept, ring.data); if (i <= 8) kept[i] = 0; }
void among_stored_pointers(void) {
  static struct ring other;
  char *all[3] = {other.data, ring.data, other.data};
  all[0][7] = all[2][7] = 0, all[1][8] = 0;
}
void through_a_copy(void) {
  char *from[2] = {0, ring.data}, *to[3];
  memcpy(to + 1, from, sizeof from);
  to[2][8] = 0;
}
void fine_stored_pointers(unsigned i) {
  char *all[3] = {ring.data, (char *)&ring, ring.data + 4};
  all[0][i % 8] = 0, all[1][i % sizeof ring] = 0, all[2][-4] = 0;
}
void fine_overwritten(void) {
  char *kept, *whole = (char *)&ring + offsetof(struct ring, data);
  keep(&kept, ring.data), keep(&kept, whole), kept[8] = 0;
  keep(&kept, ring.data), memcpy(&kept, &whole, sizeof kept), kept[8] = 0;
}
void outer_index(void) { static struct { struct ring rings[1]; struct ring spare[2]; } all; put(all.rings[2].data, 0); }
int wrapping_index(size_t i) { int cells[4] = {0}; return i * sizeof(int) < sizeof cells ? cells[i] : 0; }
void short_block(void) { struct pair *p = malloc(9), value = {1, 2}; *p = value; }
void constant_with_address(void) { *(int *)&config.level = 2; }
void constant_local(void) { const char letters[2] = {1, 2}; put((char *)letters, 0); }
void fine_constant_local(const int x) {
  const char letters[2] = {x, 2};
  char copy[2];
  memcpy(copy, letters, 2), memcpy(copy, &x, 2), put(copy, 0);
}
void discarded_scalar(void) { int *p = 0; (void)*p; }
void discarded_struct(void) { struct ring *p = 0; (void)*p; }

void fine_trailing(void) {
  struct text *text = malloc(sizeof *text + 5);
  if (text) memcpy(text->bytes, "hello", 6), assert(text->bytes[4] == 'o');
  free(text);
}
void fine_container_of(int id) {
  ring.id = id;
  assert(owner(ring.data)->id == id && (size_t)&((struct ring *)0)->data[2] == 6);
}
void fine_whole_object(unsigned i) {
  int *first = &grid[0][0], *flat = (int *)grid;
  memset(grid[0], 0, sizeof grid);
  if (i < 12) assert(first[i] == flat[i] && ((char *)&ring)[i] == 0);
}
void fine_walk(void) {
  for (char *p = ring.data; p != &ring.data[8]; p++) *p = 1;
  for (int (*row)[4] = grid; row < grid + 3; row++) (*row)[3] = 1;
}
