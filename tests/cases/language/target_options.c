// mc --entry plain_char => FALSE(assertion)
// mc --entry plain_char --unsigned-char => TRUE
// mc --entry device => TRUE
// mc --entry device --volatile-arbitrary => FALSE(assertion)
// mc --entry undefined_device => FALSE(assertion)
// mc --entry allocation --malloc-never-fails => TRUE
//   malloc never fails
// mc --entry allocation --malloc-may-fail => FALSE(assertion)
// mc --entry needs_harness => TRUE
//   `text` is any string
// mc --entry harness => FALSE(unreach-call)
// mc => FALSE(assertion)
#include <assert.h>
#include <mc.h>
#include <stdlib.h>
volatile int status;
extern volatile int port;

void plain_char(char c) { assert(c >= 0); }
void device(void) { assert(status == status); }
void undefined_device(void) { assert(port == port); }
void allocation(void) { assert(malloc(1)); }
int needs_harness(const char *text) { return *text; }

void harness(void) {
    char text[2];
    __VERIFIER_nondet_memory(text, sizeof text);
    if (needs_harness(text) == 'x')
        reach_error();
}

int main(int argc, char **argv) { assert(argc != 2 || argv[1][0] != '-'); }
