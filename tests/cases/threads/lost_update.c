// mc => FALSE(no-data-race)
//   data race: thread
//   of hits, holding no lock
//   is created here
//   Schedule:
// mc --property assertions --algo each => FALSE(assertion)
//   accesses that race are sequentially consistent
// mc -DLOCKED --algo each => TRUE
// mc -DATOMIC => TRUE
// mc -DTWO_LOCKS => FALSE(no-data-race)
//   holding second
#include <assert.h>
#include <pthread.h>

#ifdef ATOMIC
_Atomic
#endif
int hits;
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

void *count(void *lock) {
#if defined LOCKED || defined TWO_LOCKS
    pthread_mutex_lock(lock);
    hits++;
    pthread_mutex_unlock(lock);
#else
    hits++;
#endif
    return 0;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, 0, count, &first);
#ifdef TWO_LOCKS
    pthread_create(&b, 0, count, &second);
#else
    pthread_create(&b, 0, count, &first);
#endif
    pthread_join(a, 0);
    pthread_join(b, 0);
    assert(hits == 2);
}
