// mc --entry last_of_key => TRUE
//   `key` points to 16 × 1 bytes
// mc --entry past_key => FALSE(valid-deref)
// mc --entry total => TRUE
//   `values` points to `count` elements
// mc --entry one_too_far => FALSE(valid-deref)
// mc --entry between => TRUE
// mc --entry first_letter => TRUE
// mc --entry second_letter => FALSE(valid-deref)
// mc --entry tested => FALSE(valid-deref)
// mc --entry asserted => TRUE
// mc --entry third_node => FALSE(assertion)
// mc --entry peek => TRUE
// mc --entry apply => FALSE(division-by-zero)
// mc --entry through_void => TRUE
// mc --entry copy_of --property all => TRUE
#include <assert.h>
#include <stdlib.h>

struct node { struct node *next; _Bool is_marked; };
typedef struct { const unsigned char *content; size_t length, offset; } reader;

int last_of_key(const unsigned char key[16]) { return key[15]; }
int past_key(const unsigned char key[16]) { return key[16]; }

unsigned total(const unsigned *values, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}
void one_too_far(char *buffer, size_t size) { buffer[size] = 0; }
int between(const char *start, const char *end) { return start < end ? end[-1] : 0; }

int first_letter(const char *name) { return name[0]; }
int second_letter(const char *name) { return name[1]; }

int tested(int *cell) { return (cell ? 0 : 1) | *cell; }
int asserted(int *cell) { return assert(cell), *cell; }

void third_node(struct node *list) { assert(!list->next || !list->next->next || !list->next->next->is_marked); }
int peek(reader *input) { return input->offset < input->length ? input->content[input->offset] : -1; }
int through_void(void *context) { return peek((reader *)context); }
int apply(int (*callback)(int)) { return 1 / callback(2); }
int *copy_of(const int *cell) {
  int *copy = malloc(sizeof *copy);
  return copy ? *copy = *cell, copy : 0;
}
