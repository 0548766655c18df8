// mc --entry careful => TRUE
// mc --entry careful --property all --data-model ILP32 => TRUE
// mc --entry indicators => TRUE
// mc --entry forever => TRUE
// mc --entry after_close => FALSE(valid-deref)
// mc --entry closed_stdout => FALSE(valid-call)
// mc --entry closed_stderr => FALSE(valid-call)
// mc --entry close_null => FALSE(valid-deref)
// mc --entry puts_to_null => FALSE(valid-deref)
// mc --entry short_write => FALSE(assertion)
// mc --entry failed_printf => FALSE(assertion)
// mc --entry failed_puts => FALSE(assertion)
// mc --entry failed_puts --property unreach-call => TRUE
// mc --entry yes --property no-overflow => FALSE(no-overflow)
// mc --entry sticky_error => FALSE(assertion)
// mc --entry clobbered_errno => FALSE(assertion)
// mc --entry missing_file => FALSE(assertion)
// mc --entry write_too_much => FALSE(valid-deref)
// mc --entry write_wrapped_size => FALSE(valid-deref)
// mc --entry bad_mode => FALSE(valid-call)
// mc --entry scan_wrong_type => FALSE(valid-call)
//   `%d` in the format of scanf, whose argument points to another type
// mc --entry scan_missing => FALSE(valid-call)
// mc --entry echo_numbers => TRUE
// mc --entry scan_by_variable => TRUE
// mc --entry scan_unchecked => FALSE(initialised)
// mc --entry scan_past_a_member => FALSE(valid-deref)
// mc --entry write_unset => FALSE(initialised)
// mc --entry interrupted => FALSE(assertion)
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

void careful(void) {
    FILE *file = fopen("notes", "w");
    if (!file) {
        assert(errno > 0);
        return perror("notes");
    }
    int length = fprintf(file, "%d %s", -12, "ab");
    assert(length == 6 || length < 0);
    int byte = fputc(0x141, file);
    assert(byte == 0x41 || byte == EOF);
    assert(fwrite("abc", 1, 3, file) <= 3);
    fflush(NULL);
    fclose(file);
    puts("done");
}

void indicators(void) {
    char line[3];
    assert(!feof(stdin) && !ferror(stdout));
    if (!fgets(line, sizeof line, stdin))
        assert(feof(stdin) || ferror(stdin));
    clearerr(stdin);
    assert(!feof(stdin));
    int byte = putchar('a');
    assert((byte == EOF) == (ferror(stdout) != 0));
}

void forever(void) {
    for (unsigned n = 0;; n++)
        if (fprintf(stderr, "%u\n", n) < 0)
            return;
}

void after_close(void) {
    FILE *file = fopen("notes", "r");
    if (file && fclose(file) == 0)
        fgetc(file);
}

void closed_stdout(void) { fclose(stdout), printf("late\n"); }
void closed_stderr(void) { fclose(stderr), fputs("late\n", stderr); }
void close_null(void) { fclose(fopen("notes", "r")); }
void puts_to_null(void) { fputc('a', fopen("notes", "w")); }
void short_write(void) { assert(fwrite("abc", 1, 3, stdout) != 2); }
void failed_printf(void) { assert(printf("%d", 1) == 1); }
void failed_puts(void) { assert(puts("a") >= 0); }

int yes(void) {
    int count = INT_MAX;
    while (putchar_unlocked('y') != EOF) {}
    return count + 1;
}

void sticky_error(void) { printf("a"), assert(!ferror(stdout)); }
void clobbered_errno(void) { errno = 0, printf("a"), assert(errno == 0); }
void missing_file(void) { assert(fopen("notes", "r") || errno == ENOENT); }
void write_too_much(void) { fwrite("abc", 2, 3, stdout); }
void write_wrapped_size(void) { fwrite("abc", 2, -1UL / 2 + 2, stdout); }
void bad_mode(void) { fopen("r", "notes"); }

void scan_wrong_type(void) {
    long number = 0;
    scanf("%d", &number);
}

void scan_missing(void) {
    int number;
    scanf("%d %d", &number);
}

void echo_numbers(void) {
    for (int number; scanf("%d", &number) == 1;)
        printf("%d\n", number);
}

void scan_by_variable(void) {
    char format[] = "%hd %*d %2s", word[3];
    short number;
    if (fscanf(stdin, format, &number, word) == 2)
        printf("%d %s\n", number, word);
}

void scan_unchecked(void) {
    int number;
    scanf("%d", &number), printf("%d\n", number);
}

void scan_past_a_member(void) {
    struct { char name[4]; int next; } record;
    scanf("%6s", record.name);
}

void write_unset(void) {
    char bytes[2];
    bytes[0] = 1, fwrite(bytes, 1, 2, stdout);
}

void interrupted(void) { assert(sleep(2) == 0); }
