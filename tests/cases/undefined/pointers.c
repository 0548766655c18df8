// mc --entry far_past --algo each => FALSE(valid-pointer)
//   a pointer is moved out of packet (8 bytes)
// mc --entry far_past --skip valid-pointer => TRUE
// mc --entry before => FALSE(valid-pointer)
// mc --entry on_null => FALSE(valid-pointer)
// mc --entry member_of_null => FALSE(valid-deref)
// mc --entry subtracted => FALSE(valid-pointer)
// mc --entry subtracted --property assertions => UNKNOWN (undefined behaviour: a subtraction
// mc --entry ordered => FALSE(valid-pointer)
// mc --entry stepped_and_written => FALSE(valid-deref)
// mc --entry misaligned --algo each => FALSE(alignment)
// mc --entry misaligned --skip alignment => TRUE
// mc --entry bytes_as_a_word => FALSE(alignment)
// mc --entry misaligned_struct => FALSE(alignment)
// mc --entry out_of_a_packed_struct => FALSE(alignment)
// mc --entry misaligned_and_outside => FALSE(valid-deref)
// mc --entry through_a_struct_cast => FALSE(valid-call)
// mc --entry narrower_argument => FALSE(valid-call)
// mc --entry null_function => FALSE(valid-deref)
// mc --entry unknown_function --property assertions => UNKNOWN (unsupported: a call through a pointer to an unknown
// mc --entry fine_ends --algo each => TRUE
// mc --entry fine_list_head => TRUE
// mc --entry fine_packed => TRUE
#include <assert.h>
#include <stddef.h>
#include <string.h>

struct __attribute__((packed)) header { char kind; int length, words[2]; };
struct link { struct link *next; };
struct job { long id; struct link link; };
static _Alignas(8) char pool[16];
extern const struct { int (*read)(char *); } driver;
static int work(struct job *job) { return 0; }
static int wide(long x) { return x > 0; }

int far_past(unsigned length) { char packet[8], *end = packet + length; return end > packet + 8; }
void before(void) { for (char *p = pool + 3; p >= pool; p--) *p = 0; }
int on_null(unsigned char n) { char *p = 0; return p + n == 0; }
int member_of_null(void) { struct job *job = 0; return &job->link == 0; }
void subtracted(void) { char *none = 0; assert((int)(pool - none) != 0); }
int ordered(void) { int a, b; return &a < &b; }
void stepped_and_written(void) { char *p = pool + 16; *p++ = 0; }
int misaligned(unsigned i) { return i <= 12 ? *(int *)(pool + i) : 0; }
int bytes_as_a_word(void) { char bytes[4] = {0}; return *(int *)bytes; }
int misaligned_struct(void) { struct { char tag; int value; } *p = (void *)(pool + 1); return p->tag; }
int out_of_a_packed_struct(void) { struct header *header = (void *)pool; int *p = &header->length; return *p; }
int misaligned_and_outside(void) { return *(int *)(pool + 17); }
void through_a_struct_cast(void) {
  struct { int (*run)(struct job *); } own = {work};
  ((struct { void (*run)(void *); } *)&own)->run(0);
}
int narrower_argument(void) { return ((int (*)(int))wide)(1); }
void null_function(void) { void (*f)(void) = 0; f(); }
void unknown_function(void) { char c = 0; driver.read(&c); assert(c == 0); }

void fine_ends(unsigned n) {
  char *none = 0, *end = pool + 16;
  if (n <= 16) assert(pool + n <= end && end - (pool + n) == 16 - n && none + 0 == none);
}
#define JOB(p) ((struct job *)((char *)(p) - offsetof(struct job, link)))
void fine_list_head(void) {
  struct job job = {7, {0}};
  struct link head = {&job.link};
  job.link.next = &head;
  for (struct job *each = JOB(head.next); &each->link != &head; each = JOB(each->link.next)) assert(each->id == 7);
}
void fine_packed(unsigned i) {
  struct header *header = (void *)(pool + i % 2);
  int word;
  memcpy(&word, &header->length, sizeof word);
  assert(header->length == word && header->words[i % 2] == 0);
}
