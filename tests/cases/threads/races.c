// mc --entry members --property no-data-race => TRUE
// mc --entry bit_fields --property no-data-race => FALSE(no-data-race)
// mc --entry short_circuit --property no-data-race => TRUE
// mc --entry in_library --property no-data-race => FALSE(no-data-race)
// mc --entry freed --property no-data-race => FALSE(no-data-race)
// mc --entry printing => TRUE
// mc --entry lock_per_call --property no-data-race => FALSE(no-data-race)
// mc --entry handle_reused --property no-data-race => FALSE(no-data-race)
// mc --entry grandchild --property no-data-race => FALSE(no-data-race)
// mc --entry only_on_one_input --property no-data-race => FALSE(no-data-race)
//   12345678
#include <mc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int data, never;
pthread_t other;

void beside(void *(*work)(void *)) {
    pthread_create(&other, 0, work, 0);
    work(&data);
    pthread_join(other, 0);
}

struct { char left, right; unsigned low : 8, high : 8; } shared;
void *set_member(void *is_main) { return is_main ? shared.left++ : shared.right++, is_main; }
void members(void) { beside(set_member); }
void *set_bits(void *is_main) { return is_main ? shared.low++ : shared.high++, is_main; }
void bit_fields(void) { beside(set_bits); }

void *skip_read(void *is_main) { return (is_main ? data++ : never && data) ? is_main : 0; }
void short_circuit(void) { beside(skip_read); }

char text[4] = "ab";
void *measure(void *is_main) { return is_main ? text[1] = 'c' : strlen(text), is_main; }
void in_library(void) { beside(measure); }

int *block;
void *use_or_free(void *is_main) { return is_main ? free(block) : (void)(*block = 1), is_main; }
void freed(void) { block = malloc(sizeof *block), beside(use_or_free); }

void *print(void *is_main) {
    char line[16];
    snprintf(line, sizeof line, "%d", !is_main);
    return puts(line), is_main;
}
void printing(void) { beside(print); }

void *under_own_lock(void *unused) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    return pthread_mutex_lock(&lock), data++, pthread_mutex_unlock(&lock), unused;
}
void lock_per_call(void) {
    for (int i = 0; i < 2; i++)
        pthread_create(&other, 0, under_own_lock, 0);
}

void *write_data(void *unused) { return data = 1, unused; }
void *idle(void *unused) { return unused; }
int handle_reused(void) {
    pthread_create(&other, 0, write_data, 0);
    pthread_create(&other, 0, idle, 0);
    pthread_join(other, 0);
    return data;
}

void *make_writer(void *unused) {
    pthread_t writer;
    return pthread_create(&writer, 0, write_data, 0), unused;
}
int grandchild(void) { return pthread_create(&other, 0, make_writer, 0), pthread_join(other, 0), data; }

int only_on_one_input(void) {
    pthread_create(&other, 0, write_data, 0);
    unsigned input = __VERIFIER_nondet_uint();
    return input * 3 == 37037034 ? data : 0;
}
