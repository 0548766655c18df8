// mc --entry argument --algo each => FALSE(assertion)
// mc --entry pointer_in_a_struct => FALSE(assertion)
// mc --entry pointer_in_a_struct --undefined-functions havoc => FALSE(assertion)
// mc --entry pointer_behind_a_pointer => FALSE(assertion)
// mc --entry global --algo each => UNKNOWN (unsupported: a write to a global or an escaped object by `poll_device`
// mc --entry global --undefined-functions harmless => TRUE
// mc --entry global_and_a_real_failure --algo each => FALSE(assertion)
// mc --entry escaped => UNKNOWN (unsupported: a write to a global or an escaped object by `poll_device`
// mc --entry escaped_through_a_global => UNKNOWN (unsupported
// mc --entry escaped_as_a_number => UNKNOWN (unsupported
// mc --entry linked_later => UNKNOWN (unsupported
// mc --entry call_back => UNKNOWN (unsupported: a write or a call back by `subscribe`
// mc --entry error_number => UNKNOWN (unsupported
// mc --entry fine_initialises --algo each => TRUE
// mc --entry fine_private => TRUE
#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>

struct span { char *start; int length; };
void poll_device(void), fill(char *), fill_span(struct span), fill_through(const struct span *), keep(struct span *);
void start_transfer(uintptr_t), subscribe(void (*)(void)), show(const char *);
int level = 1, *published;
static int hidden = 1;
static void fail(void) { assert(0); }

void argument(void) { char bytes[4] = {0}; fill(bytes); assert(bytes[3] == 0); }
void pointer_in_a_struct(void) { char bytes[4] = {0}; fill_span((struct span){bytes, 4}); assert(bytes[0] == 0); }
void pointer_behind_a_pointer(void) { char byte = 0; fill_through(&(struct span){&byte, 1}); assert(byte == 0); }
void global(void) { poll_device(); assert(level == 1); }
void global_and_a_real_failure(int x) { poll_device(); assert(level == 1); assert(x != 987654); }
void escaped(void) { char byte; fill(&byte); byte = 0; poll_device(); assert(byte == 0); }
void escaped_through_a_global(void) { int x = 0; published = &x; poll_device(); assert(x == 0); }
void escaped_as_a_number(void) { int x = 0; start_transfer((uintptr_t)&x); assert(x == 0); }
void linked_later(void) { struct span span; keep(&span); char byte = 0; span.start = &byte; poll_device(); assert(!byte); }
void call_back(void) { subscribe(fail); }
void error_number(void) { errno = 0; poll_device(); assert(errno == 0); }

int fine_initialises(void) { char bytes[4]; fill(bytes); return bytes[3] ? 1 : 0; }
void fine_private(void) {
  char own[2] = "a", lent[2] = "b";
  poll_device();
  assert(strlen(lent) == 1);
  show(own), fill(lent), poll_device();
  assert(hidden == 1 && strlen(own) == 1);
}
