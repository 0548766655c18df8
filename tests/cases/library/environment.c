// mc --entry alike => TRUE
// mc --entry others_differ => FALSE(assertion)
// mc --entry reused_name => FALSE(assertion)
// mc --entry elapsed => TRUE
#include <assert.h>
#include <stdlib.h>
#include <time.h>

void alike(void) {
    char name[] = "A", *first = getenv("A");
    getenv("B");
    assert(getenv(name) == first);
}

void others_differ(void) { assert(!getenv("A") || getenv("B")); }

void reused_name(void) {
    char name[] = "A", *first = getenv(name);
    name[0] = 'B';
    assert(getenv(name) == first);
}

long elapsed(void) {
    time_t start = time(0);
    return time(0) - start;
}
