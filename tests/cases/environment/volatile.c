// mc --entry flag --algo each => FALSE(assertion)
// mc --entry flag_through_a_pointer => FALSE(assertion)
// mc --entry element_of_undefined_array => FALSE(assertion)
// mc --entry copy_of_undefined_struct => FALSE(assertion)
// mc --entry fixed_address => FALSE(assertion)
// mc --entry fixed_address_through_a_pointer --algo each => FALSE(assertion)
// mc --entry near_null => FALSE(valid-deref)
// mc --entry fine_ordinary --algo each => TRUE
// mc --entry fine_ordinary --volatile-arbitrary => FALSE(assertion)
#include <assert.h>

struct uart { volatile unsigned status, data[2]; };
static volatile int ready, sample;
extern volatile int registers[4];
extern struct uart console;

static void note(int value) { sample = value, ready = 1; }
void interrupt(void) { note(5000); }
static int get(volatile int *from) { return *from; }
static unsigned echo(struct uart *uart) { uart->data[1] = 1; return uart->data[1]; }

void flag(void) { while (!ready) {} assert(sample < 4096); }
void flag_through_a_pointer(void) { assert(get(&ready) == 0); }
void element_of_undefined_array(void) { int first = registers[1]; assert(registers[1] == first); }
void copy_of_undefined_struct(void) { struct uart first = console, second = console; assert(first.status == second.status); }
void fixed_address(void) { *(volatile int *)0x40000000 = 1; assert(*(volatile int *)0x40000000 == 1); }
void fixed_address_through_a_pointer(void) { assert(echo((struct uart *)0x40001000) == 1); }
void near_null(void) { echo(0); }
void fine_ordinary(int x) { volatile int own = x; assert(own == x); }
