// mc --entry readers => TRUE
// mc --entry writer_under_read_lock => FALSE(no-data-race)
// mc --entry handover => TRUE
// mc --entry phases => TRUE
// mc --entry once => TRUE
// mc --entry results --property all => TRUE
// mc --entry stack_of_ended_thread => FALSE(valid-deref)
// mc --entry keys --property all => TRUE
// mc --entry joined_twice => FALSE(valid-call)
// mc --entry unlocked_by_another => FALSE(valid-call)
// mc --entry tried => FALSE(assertion)
// mc --entry own_errno => TRUE
// mc --entry main_leaves_first => FALSE(assertion)
// mc --entry standard => TRUE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <threads.h>

int data;
pthread_t other;

void beside(void *(*work)(void *)) {
    pthread_create(&other, 0, work, 0);
    work(&data);
    pthread_join(other, 0);
}

pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
void *read_and_write(void *unused) {
    pthread_rwlock_rdlock(&table);
    int seen = data;
    assert(data == seen);
    pthread_rwlock_unlock(&table);
    pthread_rwlock_wrlock(&table);
    data++;
    return pthread_rwlock_unlock(&table), unused;
}
void readers(void) { beside(read_and_write), assert(data == 2); }
void *write_as_reader(void *unused) { return pthread_rwlock_rdlock(&table), data++, pthread_rwlock_unlock(&table), unused; }
void writer_under_read_lock(void) { beside(write_as_reader); }

sem_t full;
void *pass_on(void *is_main) {
    if (is_main)
        data = 7, sem_post(&full);
    else
        sem_wait(&full), assert(data == 7);
    return 0;
}
void handover(void) { sem_init(&full, 0, 0), beside(pass_on); }

pthread_barrier_t barrier;
int slots[2];
void *exchange(void *is_main) {
    for (int round = 1; round < 3; round++) {
        slots[!is_main] = round;
        pthread_barrier_wait(&barrier);
        assert(slots[!!is_main] == round);
        pthread_barrier_wait(&barrier);
    }
    return 0;
}
void phases(void) { pthread_barrier_init(&barrier, 0, 2), beside(exchange), pthread_barrier_destroy(&barrier); }

pthread_once_t is_done = PTHREAD_ONCE_INIT;
void prepare(void) { data++; }
void *use_prepared(void *unused) { return pthread_once(&is_done, prepare), assert(data == 1), unused; }
void once(void) { beside(use_prepared); }

void leave_with(void *result) { pthread_exit(result); }
void *give_back(void *argument) { return leave_with(argument), assert(0), (void *)0; }
void results(void) {
    void *block = malloc(1), *result;
    pthread_create(&other, 0, give_back, block);
    pthread_join(other, &result);
    assert(result == block);
    free(result);
}

void *give_local(void *unused) {
    int local = 1;
    return leave_with(&local), unused;
}
int stack_of_ended_thread(void) {
    void *result;
    pthread_create(&other, 0, give_local, 0);
    pthread_join(other, &result);
    return *(int *)result;
}

pthread_key_t key;
void *keep_block(void *unused) { return assert(!pthread_getspecific(key)), pthread_setspecific(key, malloc(1)), unused; }
void keys(void) {
    pthread_key_create(&key, free);
    pthread_setspecific(key, &data);
    pthread_create(&other, 0, keep_block, 0);
    pthread_join(other, 0);
    assert(pthread_getspecific(key) == &data);
}

void *idle(void *unused) { return unused; }
void joined_twice(void) { beside(idle), pthread_join(other, 0); }

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void *unlock(void *unused) { return pthread_mutex_unlock(&lock), unused; }
void unlocked_by_another(void) { pthread_mutex_lock(&lock), pthread_create(&other, 0, unlock, 0), pthread_join(other, 0); }

void *lock_or_try(void *is_main) {
    is_main ? assert(!pthread_mutex_trylock(&lock)) : (void)pthread_mutex_lock(&lock);
    return unlock(0);
}
void tried(void) { beside(lock_or_try); }

void *set_errno(void *is_main) { return errno = !is_main, assert(errno == !is_main), is_main; }
void own_errno(void) { beside(set_errno); }

void *fail(void *unused) { return assert(0), unused; }
void main_leaves_first(void) { pthread_create(&other, 0, fail, 0), pthread_exit(0); }

mtx_t mutex;
int add(void *unused) { return mtx_lock(&mutex), data++, mtx_unlock(&mutex), -3; }
void standard(void) {
    thrd_t thread;
    int result;
    mtx_init(&mutex, mtx_plain);
    thrd_create(&thread, add, 0);
    add(0);
    thrd_join(thread, &result);
    assert(data == 2 && result == -3);
}
