// mc --algo each => FALSE(no-deadlock)
//   waits for right, which thread
//   waits for left, which thread
//   thread 0 waits for thread 1 to end
// mc -DORDERED --algo each => TRUE
// mc --property assertions => TRUE
#include <pthread.h>

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;

void both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    pthread_mutex_lock(second);
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}
void *forwards(void *unused) { return both(&left, &right), unused; }
void *backwards(void *unused) { return both(&right, &left), unused; }

int main(void) {
    pthread_t a, b;
    pthread_create(&a, 0, forwards, 0);
#ifdef ORDERED
    pthread_create(&b, 0, forwards, 0);
#else
    pthread_create(&b, 0, backwards, 0);
#endif
    pthread_join(a, 0);
    pthread_join(b, 0);
}
