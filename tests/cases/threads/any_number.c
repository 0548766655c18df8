// mc --property no-data-race => TRUE
// mc --property assertions => TRUE
//   for each thread alone
// mc --property no-data-race -DUNLOCKED => FALSE(no-data-race)
// mc --property assertions -DUNLOCKED => FALSE(assertion)
// mc --property assertions -DLIMIT => FALSE(assertion)
#include <assert.h>
#include <mc.h>
#include <pthread.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
unsigned total;

void *deposit(void *unused) {
    pthread_mutex_lock(&lock);
    unsigned before = total++;
#ifdef UNLOCKED
    pthread_mutex_unlock(&lock);
    assert(total == before + 1);
#else
    assert(total == before + 1);
    pthread_mutex_unlock(&lock);
#endif
#ifdef LIMIT
    assert(before < 7);
#endif
    return unused;
}

int main(void) {
    for (pthread_t thread; __VERIFIER_nondet_bool();)
        pthread_create(&thread, 0, deposit, 0);
}
