// mc => TRUE
// mc -DWHILE=if => FALSE(assertion)
// mc -DWHILE=if --property unreach-call,assertion => FALSE(assertion)
// mc -DNO_TEST --skip assertion => FALSE(no-deadlock)
//   waits for changed in pthread_cond_wait()
// mc -DWAKE=pthread_cond_signal => FALSE(no-deadlock)
#include <assert.h>
#include <pthread.h>

#ifndef WHILE
#define WHILE while
#endif
#ifndef WAKE
#define WAKE pthread_cond_broadcast
#endif

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int is_ready;

void *wait_until_ready(void *unused) {
    pthread_mutex_lock(&lock);
#ifndef NO_TEST
    WHILE(!is_ready)
#endif
        pthread_cond_wait(&changed, &lock);
    assert(is_ready);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t waiters[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&waiters[i], 0, wait_until_ready, 0);
    pthread_mutex_lock(&lock);
    is_ready = 1;
    WAKE(&changed);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < 2; i++)
        pthread_join(waiters[i], 0);
    pthread_cond_destroy(&changed);
}
