// mc --entry smaller --property assertions => FALSE(assertion)
// mc --entry smaller => FALSE
// mc --entry larger => TRUE
// mc --entry is_static => TRUE
#include <assert.h>

union word { char low; int all; };

void smaller(void) {
    union word word = {.low = 1};
    assert(word.all == 1);
}

void larger(void) {
    struct { union word word; int after; } both = {.word.all = 1};
    assert(both.word.all == 1 && both.word.low == 1 && both.after == 0);
}

void is_static(void) {
    static union word word = {.low = 1};
    assert(word.all == 1);
}
