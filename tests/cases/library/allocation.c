// mc --entry grow --property all => TRUE
// mc --entry grow --property all --algo bmc => TRUE
// mc --entry huge => TRUE
// mc --entry abort_on_failure => TRUE
// mc --entry unchecked_realloc => FALSE(valid-deref)
// mc --entry unchecked_strdup => FALSE(valid-deref)
// mc --entry unchecked_strdup --malloc-never-fails => TRUE
// mc --entry old_pointer => FALSE(valid-deref)
// mc --entry lost_on_failure --property all => FALSE(valid-memtrack)
#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void grow(void) {
    char **words = malloc(sizeof *words);
    if (!words)
        return;
    words[0] = strdup("a");
    char **more = realloc(words, 2 * sizeof *words);
    if (more)
        words = more;
    assert(!words[0] || words[0][0] == 'a');
    free(words[0]);
    free(words);
}

void huge(void) {
    size_t size = PTRDIFF_MAX;
    assert(!malloc(size + 1) && errno == ENOMEM && !calloc(size, 2) && !realloc(0, -1) && !reallocarray(0, size, 3));
}

void abort_on_failure(void) {
    void *block = realloc(0, 1);
    if (!block || !(block = realloc(block, 2)))
        abort();
    free(block);
}

void unchecked_realloc(void) { *(char *)realloc(0, 1) = 0; }
void unchecked_strdup(void) { *strdup("a") = 0; }

void old_pointer(void) {
    char *block = malloc(8);
    if (block && realloc(block, 4))
        *block = 0;
}

void lost_on_failure(void) {
    char *block = malloc(8);
    block = realloc(block, 16);
    free(block);
}
