// <pthread.h>.

// With one thread, a mutex is a count and a kind: 1 is recursive, and 2 checks for errors. They lie where glibc's
// static initialisers put them.
int *__mc_kind(int *mutex) { return mutex + (sizeof(long) == 8 ? 4 : 3); }
int pthread_mutexattr_init(int *attributes) { return *attributes = 0; }
int pthread_mutexattr_destroy(int *attributes) { return *attributes, 0; }
int pthread_mutexattr_settype(int *attributes, int kind) { return kind + 0U > 3 ? 22 : (*attributes = kind, 0); }
int pthread_mutex_init(int *mutex, const int *attributes) {
    return __mc_fill(mutex, 0, sizeof(long) == 8 ? 40 : 24), *__mc_kind(mutex) = attributes ? *attributes : 0, 0;
}
int pthread_mutex_destroy(int *mutex) {
    __mc_require(!*mutex, "a call of pthread_mutex_destroy on a mutex that is held");
    return *mutex ? 16 : (*__mc_kind(mutex) = -1, 0);
}
int pthread_mutex_trylock(int *mutex) {
    __mc_require(*__mc_kind(mutex) >= 0, "a use of a mutex that was destroyed");
    return *mutex && *__mc_kind(mutex) != 1 ? 16 : (*mutex += 1U, 0);
}
int pthread_mutex_lock(int *mutex) {
    if (!pthread_mutex_trylock(mutex))
        return 0;
    __mc_require(*__mc_kind(mutex) == 2, "a deadlock: the one thread locks a mutex that it holds");
    __VERIFIER_assume(*__mc_kind(mutex) == 2);
    return 35;
}
int pthread_mutex_unlock(int *mutex) {
    int kind = *__mc_kind(mutex);
    __mc_require(*mutex || kind == 1 || kind == 2, "a call of pthread_mutex_unlock on a mutex that is not held");
    return *mutex ? (*mutex -= 1U, 0) : kind == 1 || kind == 2;
}
int pthread_once(int *is_done, void (*work)(void)) {
    if (!*is_done)
        work(), *is_done = 2;
    return 0;
}
