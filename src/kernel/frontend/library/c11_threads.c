// <threads.h>, in terms of <pthread.h>. A result is 0 for success, 1 for busy, 2 for an error and 4 for a time-out.

int __mc_c11_result(int error) { return !error ? 0 : error == 16 ? 1 : error == 110 ? 4 : 2; }

int thrd_create(size_t *thread, void *start, void *argument) { return __mc_create(thread, 0, start, argument, 1); }
int thrd_join(size_t thread, int *result) {
    void *value;
    pthread_join(thread, &value);
    if (result)
        *result = (long)value;
    return 0;
}
int thrd_detach(size_t thread) { return pthread_detach(thread); }
void thrd_exit(int result) { pthread_exit((void *)(long)result); }
size_t thrd_current(void) { return __mc_self; }
int thrd_equal(size_t first, size_t second) { return first == second; }
void thrd_yield(void) {}
int thrd_sleep(const long *span, long *left) { return nanosleep(span, left) ? -2 : 0; }
void call_once(int *state, void (*work)(void)) { pthread_once(state, work); }

int mtx_init(int *mutex, int type) { return __mc_make_mutex(mutex, type & 1); }
void mtx_destroy(int *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(int *mutex) { return pthread_mutex_lock(mutex), 0; }
int mtx_trylock(int *mutex) { return __mc_c11_result(pthread_mutex_trylock(mutex)); }
int mtx_timedlock(int *mutex, const long *time) { return __mc_c11_result(pthread_mutex_timedlock(mutex, time)); }
int mtx_unlock(int *mutex) { return __mc_c11_result(pthread_mutex_unlock(mutex)); }

int cnd_init(unsigned *condition) { return pthread_cond_init(condition, 0); }
void cnd_destroy(unsigned *condition) { pthread_cond_destroy(condition); }
int cnd_signal(unsigned *condition) { return pthread_cond_signal(condition); }
int cnd_broadcast(unsigned *condition) { return pthread_cond_broadcast(condition); }
int cnd_wait(unsigned *condition, int *mutex) { return __mc_c11_result(pthread_cond_wait(condition, mutex)); }
int cnd_timedwait(unsigned *condition, int *mutex, const long *time) {
    return __mc_c11_result(pthread_cond_timedwait(condition, mutex, time));
}

int tss_create(unsigned *key, void *destructor) { return pthread_key_create(key, destructor); }
void tss_delete(unsigned key) { pthread_key_delete(key); }
void *tss_get(unsigned key) { return pthread_getspecific(key); }
int tss_set(unsigned key, void *value) { return pthread_setspecific(key, value); }
