// mc => TRUE
// mc --entry timer => FALSE(assertion)
// mc aliases_other.c --entry timer => TRUE
// mc aliases_other.c --entry across_files => TRUE
// mc aliases_other.c --entry replaced_target => UNKNOWN (unsupported: an alias of `hook`, which another file defines
// mc --entry object => TRUE
// mc --entry missing => UNKNOWN (unsupported: a call of `absent`, which is weak and not defined
// mc --entry in_assembly => UNKNOWN (unsupported: `written_by_hand`, which assembly may define
// mc --entry stack => UNKNOWN (unsupported: `pointer`, which is a register
#include <assert.h>
#include <string.h>

void timer_handler(void) __attribute__((weak, alias("fallback")));
static void fallback(void) { assert(0); }
void timer(void) { timer_handler(); }

int last(void) __attribute__((alias("middle"))), middle(void) __attribute__((alias("first"))), by_pragma(void);
#pragma weak by_pragma = first
int first(void) { return 1; }
static int reference(void) __attribute__((weakref("first")));
#pragma redefine_extname renamed first
int renamed(void), magnitude(int) __asm__("abs");
const char *own_name(void) __asm__("other_name"), *other_name(void);
const char *own_name(void) { return __func__; }
int count = 3;
extern int labelled __asm__("count");

int main(void) {
    assert(last() + by_pragma() + reference() + renamed() == 4 && last == first);
    labelled++;
    assert(magnitude(-2) == 2 && strcmp(other_name(), "own_name") == 0 && count == 4);
}

__attribute__((weak)) int overridden(void) { return 0; }
int exported(void);
void across_files(void) { assert(overridden() == 7 && exported() == 8); }

__attribute__((weak)) int hook(void) { return 0; }
int original_hook(void) __attribute__((alias("hook")));
int replaced_target(void) { return original_hook(); }

extern int total __attribute__((alias("count")));
int object(void) { return total; }

void absent(void);
#pragma weak absent
void missing(void) { absent(); }

__asm__(".globl written_by_hand\nwritten_by_hand: ret");
void written_by_hand(void);
void in_assembly(void) { written_by_hand(); }

long stack(void) {
    register long pointer __asm__("rsp");
    return pointer;
}
