// gcc drops and merges calls of these functions, so one that breaks its promise has no fixed meaning.
// mc => TRUE
// mc --entry counts => UNKNOWN (unsupported: `next`, which is declared `pure` or `const` and may write to memory
// mc --entry clears => UNKNOWN (unsupported: `clear`, which is declared `pure` or `const` and may write to memory
// mc --entry reads => UNKNOWN (unsupported: `current`, which is declared `const` and may read memory
#include <assert.h>
#include <string.h>

static int count;
static void step(void) { count++; }
static void store(int *to, int value) { *to = value; }

__attribute__((const)) static int square(int x) {
    static const int table[] = { 0, 1, 4 };
    int row[2] = { 0 };
    store(&row[0], table[x]);
    return row[0];
}
__attribute__((pure)) static int length(char *text) { return strlen(text) + count; }
__attribute__((pure)) static int word(const char *bytes) { int x; memcpy(&x, bytes, sizeof x); return x; }
int main(void) { assert(square(2) == 4 && length("ab") == 2 && word("a\0\0") == 'a'); }

__attribute__((pure)) static int next(void) { step(); return count; }
__attribute__((pure)) static int clear(int *p) { store(p, 0); return 0; }
__attribute__((const)) static int current(void) { return count; }
void counts(void) { next(); assert(count == 1); }
void clears(void) { int x = 1; clear(&x); assert(x == 0); }
int reads(void) { return current(); }
