// mc --property assertions => TRUE
//   for each thread alone
// mc --property assertions -DEARLY_UNLOCK => FALSE(assertion)
// mc --property assertions -DWRONG_LOCK => FALSE(assertion)
// mc --property assertions -DRESET => FALSE(assertion)
// mc --property assertions -DUNEQUAL_AT_FIRST => FALSE(assertion)
#include <assert.h>
#include <mc.h>
#include <pthread.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
unsigned debits, credits;
int record;

void *book(void *unused) {
    pthread_mutex_t *own = &lock;
#ifdef WRONG_LOCK
    if (__VERIFIER_nondet_bool())
        own = &other;
#endif
    int amount = __VERIFIER_nondet_int();
    pthread_mutex_lock(own);
    assert(debits == credits);
    debits += amount;
#ifdef EARLY_UNLOCK
    pthread_mutex_unlock(own);
    pthread_mutex_lock(own);
#endif
    credits += amount;
    if (amount > record)
        record = amount;
    pthread_mutex_unlock(own);

    pthread_mutex_lock(own);
    assert(record >= amount);
#ifdef RESET
    record = 0;
#endif
    pthread_mutex_unlock(own);
    return unused;
}

int main(void) {
#ifdef UNEQUAL_AT_FIRST
    debits = 1;
#endif
    for (pthread_t thread; __VERIFIER_nondet_bool();)
        pthread_create(&thread, 0, book, 0);
}
