// Each call is made with its format as a literal, in a variable, through a va_list, and in an array.
// mc -DWAY=0 => TRUE
// mc -DWAY=1 => TRUE
// mc -DWAY=2 => TRUE
// mc -DWAY=0 --data-model ILP32 => TRUE
// mc -DWAY=2 --data-model ILP32 => TRUE
// mc -DWAY=2 --algo bmc --entry short_text => TRUE
// mc -DWAY=0 --entry wide_integer => FALSE(valid-call)
//   `%d` in the format of printf, whose argument has another type
// mc -DWAY=1 --entry wide_integer => FALSE(valid-call)
// mc -DWAY=2 --entry wide_integer => FALSE(valid-call)
// mc -DWAY=0 --entry wide_integer --property valid-memsafety => TRUE
// mc -DWAY=0 --entry integer_for_float => FALSE(valid-call)
// mc -DWAY=2 --entry integer_for_float => FALSE(valid-call)
// mc -DWAY=0 --entry missing => FALSE(valid-call)
// mc -DWAY=1 --entry missing => FALSE(valid-call)
// mc -DWAY=0 --entry invalid => FALSE(valid-call)
// mc -DWAY=1 --entry invalid => FALSE(valid-call)
// mc -DWAY=0 --entry gap => FALSE(valid-call)
// mc -DWAY=1 --entry gap => FALSE(valid-call)
// mc -DWAY=0 --entry mixed => FALSE(valid-call)
// mc -DWAY=2 --entry mixed => FALSE(valid-call)
// mc -DWAY=0 --entry unterminated => FALSE(valid-deref)
// mc -DWAY=2 --entry unterminated => FALSE(valid-deref)
// mc -DWAY=0 --entry append_to_itself => FALSE(valid-call)
// mc -DWAY=2 --entry append_to_itself => FALSE(valid-call)
// mc -DWAY=0 --entry too_long => FALSE(valid-deref)
// mc -DWAY=2 --entry too_long => FALSE(valid-deref)
// mc -DWAY=1 --entry endless => TRUE
// mc -DWAY=2 --entry endless => TRUE
// mc -DWAY=0 --entry unset => FALSE(initialised)
// mc -DWAY=2 --entry unset => FALSE(initialised)
// mc -DWAY=0 --entry past_a_member => FALSE(valid-deref)
// mc -DWAY=0 --entry as_a_value => TRUE
// mc -DWAY=0 --entry by_pointer => FALSE(valid-call)
// mc -DWAY=1 --entry count => UNKNOWN (unsupported: `%n`
// mc -DWAY=3 => TRUE
// mc -DWAY=3 --data-model ILP32 => TRUE
// mc -DWAY=3 --entry wide_integer => FALSE(valid-call)
// mc -DWAY=3 --entry integer_for_float => FALSE(valid-call)
// mc -DWAY=3 --entry missing => FALSE(valid-call)
// mc -DWAY=3 --entry invalid => FALSE(valid-call)
// mc -DWAY=3 --entry gap => FALSE(valid-call)
// mc -DWAY=3 --entry mixed => FALSE(valid-call)
// mc -DWAY=3 --entry append_to_itself => FALSE(valid-call)
// mc -DWAY=3 --entry unterminated => FALSE(valid-deref)
// mc -DWAY=3 --entry unset => FALSE(initialised)
// mc -DWAY=3 --entry count => UNKNOWN (unsupported: `%n`
// mc -DWAY=0 --entry input_as_format => FALSE(valid-call)
#include <assert.h>
#include <mc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int print_list(const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vprintf(format, list);
    va_end(list);
    return length;
}

static int write_list(char *out, size_t room, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int length = vsnprintf(out, room, format, list);
    va_end(list);
    return length;
}

static const char *hidden(const char *format) { return format; }

#if WAY == 0
#define PRINT printf
#define WRITE snprintf
#elif WAY == 1
#define PRINT(format, ...) printf(hidden(format), ##__VA_ARGS__)
#define WRITE(out, room, format, ...) snprintf(out, room, hidden(format), ##__VA_ARGS__)
#elif WAY == 2
#define PRINT print_list
#define WRITE write_list
#else
#define PRINT(format, ...) printf((char[]){ format }, ##__VA_ARGS__)
#define WRITE(out, room, format, ...) write_list(out, room, (char[]){ format }, ##__VA_ARGS__)
#endif

int main(void) {
    char text[40], letters[2] = { 'a', 'b' };
    PRINT("%hhd %lu %zu %lld %c %.2s %.*s %p %g %Lf 100%% %m\n", 1, 2UL, sizeof text, 3LL, 'c', letters, 1, letters, text, 1.f, 2.L, "unused");
    int length = WRITE(text, sizeof text, "%2$s|%1$#06x|%1$+.3d|%3$-*4$c|%1$#o", 26, "two", 'c', 2);
    assert(length == 22 && strcmp(text, "two|0x001a|+026|c |032") == 0);
    assert(WRITE(text, 4, "%s%hhu", "ab", 300) == 4 && strcmp(text, "ab4") == 0 && WRITE(NULL, 0, "%5d", 1) == 5);
    struct { char line[8], word[4]; } both = { "", "abc" };
    WRITE(both.line, sizeof both.line, "<%s>", both.word);
    assert(strcmp(both.line, "<abc>") == 0);
}

void short_text(void) {
    char text[4];
    assert(WRITE(text, sizeof text, "%u", __VERIFIER_nondet_uchar()) <= 3 && text[0] >= '0');
}

void wide_integer(void) { PRINT("%d", strlen("")); }
void integer_for_float(void) { PRINT("%f", 1); }
void missing(void) { PRINT("%d %d", 1); }
void invalid(void) { PRINT("100%"); }
void gap(void) { PRINT("%2$d", 1, 2); }
void mixed(void) { PRINT("%1$d %d", 1); }
void unterminated(void) { PRINT("%2$.*1$s", 3, (char[]){ 'a', 'b' }); }

void append_to_itself(void) {
    char text[8] = "ab";
    WRITE(text + 2, 6, "%.3s", text);
}

void too_long(void) {
    char text[3];
    WRITE(text, 8, "%d", __VERIFIER_nondet_char());
}

void endless(void) {
    for (unsigned step = 0; __VERIFIER_nondet_bool(); step++)
        PRINT("step %u\n", step);
}

void unset(void) {
    int number;
    PRINT("%d", number);
}

void past_a_member(void) {
    struct { char name[4]; int next; } record;
    WRITE(record.name, sizeof record, "%d", 12345);
}

void as_a_value(void) { assert(({ printf("%d", 10); }) <= 2); }

void by_pointer(void) {
    int (*print)(const char *, ...) = printf;
    print("%s", 1);
}

void count(void) { PRINT("%n", &(int){ 0 }); }

void input_as_format(void) {
    char text[3] = { __VERIFIER_nondet_char(), 'd' };
    printf(text);
}
