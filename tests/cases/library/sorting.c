// mc --entry any_numbers => TRUE
// mc --entry repeated_numbers => TRUE
//   read no input
// mc --entry by_halves => FALSE(assertion)
// mc --entry search => TRUE
// mc --entry stable => FALSE(assertion)
// mc --entry first_match => FALSE(assertion)
// mc --entry boolean_order => FALSE(valid-call)
// mc --entry boolean_order --property assertions => UNKNOWN
// mc --entry unsorted_search => FALSE(valid-call)
// mc --entry too_many => FALSE(valid-deref)
// mc --entry counted => UNKNOWN (unsupported: a comparison function for `qsort` that writes
#include <assert.h>
#include <mc.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) { return (*(int *)a > *(int *)b) - (*(int *)a < *(int *)b); }
static int is_greater(const void *a, const void *b) { return *(int *)a > *(int *)b; }

void any_numbers(void) {
    int numbers[3];
    __VERIFIER_nondet_memory(numbers, sizeof numbers);
    qsort(numbers, 3, sizeof *numbers, ascending);
    assert(numbers[0] <= numbers[1] && numbers[1] <= numbers[2]);
}

void repeated_numbers(void) {
    int numbers[40];
    for (int i = 0; i < 40; i++)
        numbers[i] = i * 5 % 7;
    qsort(numbers, 40, sizeof *numbers, ascending);
    assert(numbers[0] == 0 && numbers[39] == 6);
}

static int halves(const void *a, const void *b) { return *(int *)a / 2 - *(int *)b / 2; }
void by_halves(void) {
    int numbers[] = { 2, 3 };
    qsort(numbers, 2, sizeof *numbers, halves);
    assert(numbers[0] == 2);
}

void search(void) {
    int numbers[] = { 1, 3, 3, 5 }, key = __VERIFIER_nondet_int();
    int *found = bsearch(&key, numbers, 4, sizeof key, ascending);
    assert(found ? *found == key : key != 1 && key != 3 && key != 5);
}

void stable(void) {
    struct { int key, value; } pairs[] = { { 1, 1 }, { 1, 2 } };
    qsort(pairs, 2, sizeof *pairs, ascending);
    assert(pairs[0].value == 1);
}

void first_match(void) {
    int numbers[] = { 3, 3, 3 };
    assert(bsearch(&(int){ 3 }, numbers, 3, sizeof *numbers, ascending) != &numbers[2]);
}

void boolean_order(void) { qsort((int[]){ 2, 1 }, 2, sizeof(int), is_greater); }
void unsorted_search(void) { bsearch(&(int){ 2 }, (int[]){ 3, 2, 1 }, 3, sizeof(int), ascending); }
void too_many(void) { qsort((int[]){ 2, 1 }, sizeof(int[2]), sizeof(int), ascending); }

static int comparisons;
static int counting(const void *a, const void *b) { return comparisons++, ascending(a, b); }
void counted(void) { qsort((int[]){ 3, 2, 1 }, 3, sizeof(int), counting), assert(comparisons > 2); }
