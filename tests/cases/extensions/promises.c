// mc => TRUE
// mc --entry null_argument => FALSE(valid-call)
//   a null pointer as argument 2 of `second`
// mc --entry null_argument --property unreach-call => TRUE
// mc --entry null_through_pointer => FALSE(valid-call)
// mc --entry null_to_library => FALSE(valid-call)
// mc --entry read_by_library => FALSE(valid-deref)
// mc --entry null_result => FALSE(undefined-behaviour)
// mc --entry returns => FALSE(undefined-behaviour)
//   a return from `stop`, which is declared `noreturn`
// mc --entry returns_too => FALSE(undefined-behaviour)
// mc --entry misaligned => FALSE(undefined-behaviour)
// mc --entry misaligned_result => FALSE(undefined-behaviour)
// mc --entry misaligned_block => FALSE(undefined-behaviour)
#include <assert.h>
#include <string.h>

static _Alignas(16) char pool[32];
__attribute__((nonnull(2))) static void second(char *a, char *b) {}
static void any(char *a) {}
__attribute__((returns_nonnull)) static char *same(char *p) { return p; }
__attribute__((returns_nonnull)) char *elsewhere(void);
__attribute__((assume_aligned(8))) static char *at(int offset) { return pool + offset; }
__attribute__((alloc_align(1))) static char *block(int alignment) { return pool + 4; }
_Noreturn static void stop(void) {}
[[noreturn]] static void halt(void) {}

int main(void) {
    second(0, pool);
    assert(same(pool) == pool && elsewhere() && at(8) == pool + 8 && block(4));
    assert(__builtin_assume_aligned(pool + 3, 16, 3) == pool + 3);
}

void null_argument(int n) { second(pool, n == 5 ? 0 : pool); }
void null_through_pointer(void) { void (*call)(char *) __attribute__((nonnull)) = any; call(0); }
void null_to_library(void) { char *none = 0; memcpy(pool, none, 0); }
int read_by_library(void) { char *none = 0; return strlen(none); }
void null_result(void) { same(0); }
void returns(void) { stop(); }
void returns_too(void) { halt(); }
void misaligned(void) { __builtin_assume_aligned(pool + 4, 8); }
void misaligned_result(void) { at(4); }
void misaligned_block(void) { block(8); }
