// Mutexes, condition variables, read-write locks, spin locks, semaphores and barriers.
//
// A mutex holds the number of its holder and how often that has locked it again. Its kind lies where glibc's static
// initialisers put it: 1 is recursive, 2 checks for errors, and -1 is destroyed.

int pthread_mutexattr_init(int *attributes) { return *attributes = 0; }
int pthread_mutexattr_destroy(int *attributes) { return *attributes, 0; }
int pthread_mutexattr_settype(int *attributes, int kind) { return kind + 0U > 3 ? 22 : (*attributes = kind, 0); }
int pthread_mutexattr_gettype(const int *attributes, int *kind) { return *kind = *attributes, 0; }
int __mc_make_mutex(int *mutex, int kind) {
    return __mc_begin(), mutex[0] = mutex[1] = 0, mutex[2 + sizeof(long) / 4] = kind, __mc_end(), 0;
}
int pthread_mutex_init(int *mutex, const int *attributes) { return __mc_make_mutex(mutex, attributes ? *attributes : 0); }
int pthread_mutex_destroy(int *mutex) {
    __mc_begin();
    __mc_require(!*mutex, "a call of pthread_mutex_destroy on a mutex that is held");
    _Bool is_held = *mutex;
    if (!is_held && __mc_is_strict())
        mutex[2 + sizeof(long) / 4] = -1;
    return __mc_end(), is_held ? 16 : 0;
}

// Ends an atomic section in which the mutex is free, or the thread's own.
int __mc_take_mutex(int *mutex) {
    int kind = mutex[2 + sizeof(long) / 4], result = 0;
    __mc_require(kind >= 0, "a use of a mutex that was destroyed");
    if (kind == 2 && *mutex)
        result = 35;
    else if (kind == 1 && *mutex)
        mutex[1] += 1U;
    else
        *mutex = __mc_self;
    return __mc_holding(mutex, 0), __mc_end(), result;
}
int pthread_mutex_lock(int *mutex) {
    if (__mc_links("pthread_mutex_trylock"))
        __mc_begin();
    else
        __mc_begin_acquiring();
    __mc_await(!*mutex | (*mutex == __mc_self & mutex[2 + sizeof(long) / 4] - 1U < 2));
    return __mc_take_mutex(mutex);
}
int pthread_mutex_trylock(int *mutex) {
    __mc_begin();
    if (*mutex && (*mutex != __mc_self || mutex[2 + sizeof(long) / 4] != 1))
        return __mc_end(), 16;
    return __mc_take_mutex(mutex);
}
void __mc_read_time(const long *time) { __mc_output(time[0]), __mc_output(time[1]); }
int pthread_mutex_timedlock(int *mutex, const long *time) {
    __mc_read_time(time);
    if (__mc_choose_bit())
        return pthread_mutex_lock(mutex);
    return pthread_mutex_trylock(mutex) ? 110 : 0;
}
int pthread_mutex_unlock(int *mutex) {
    __mc_assuming("only the thread that holds a lock unlocks it");
    __mc_begin();
    __mc_releasing(mutex);
    int kind = mutex[2 + sizeof(long) / 4];
    _Bool is_own = *mutex == __mc_self;
    __mc_require(is_own | kind - 1U < 2, "a call of pthread_mutex_unlock on a mutex that the thread does not hold");
    if (kind - 1U < 2 && !is_own)
        return __mc_end(), 1;
    if (kind == 1 && mutex[1])
        mutex[1] -= 1U;
    else
        *mutex = 0;
    return __mc_end(), 0;
}

// Each thread in a wait has a bit of a condition variable: in its first word until it is woken, and in its second until it
// has left. A wait may also end for no reason, so only a deadlock depends on these bits.
int pthread_condattr_init(int *attributes) { return *attributes = 0; }
int pthread_condattr_destroy(int *attributes) { return *attributes, 0; }
int pthread_condattr_setclock(int *attributes, int clock) { return *attributes, clock + 0U > 1 ? 22 : 0; }
int pthread_cond_init(unsigned *condition, const int *attributes) {
    return __mc_begin(), condition[0] = condition[1] = 0, __mc_end(), 0;
}
int pthread_cond_destroy(unsigned *condition) {
    __mc_begin();
    __mc_require(!*condition, "a call of pthread_cond_destroy on a condition variable that a thread waits for");
    __mc_await(!condition[1]);
    return __mc_end(), 0;
}
int __mc_wait_for_condition(unsigned *condition, int *mutex, _Bool may_time_out) {
    if (!__mc_is_strict())
        return pthread_mutex_unlock(mutex), pthread_mutex_lock(mutex);
    __mc_begin();
    unsigned own = ~condition[1] & (condition[1] + 1);
    if (!own)
        __mc_unsupported("more than 32 threads that wait for one condition variable");
    int error = pthread_mutex_unlock(mutex);
    if (error)
        return __mc_end(), error;
    condition[0] |= own, condition[1] |= own;
    __mc_end();
    _Bool is_spurious = may_time_out || __mc_choose_bit();
    __mc_begin();
    __mc_await(is_spurious | !(*condition & own));
    condition[0] &= ~own, condition[1] &= ~own;
    __mc_end();
    return pthread_mutex_lock(mutex);
}
int pthread_cond_wait(unsigned *condition, int *mutex) { return __mc_wait_for_condition(condition, mutex, 0); }
int pthread_cond_timedwait(unsigned *condition, int *mutex, const long *time) {
    __mc_read_time(time);
    if (time[1] + 0UL >= 1000000000)
        return 22;
    int error = __mc_wait_for_condition(condition, mutex, 1);
    return error ? error : __mc_choose_bit() ? 110 : 0;
}
int pthread_cond_signal(unsigned *condition) {
    if (__mc_is_strict()) {
        __mc_begin();
        unsigned rest = *condition;
        while (rest & (rest - 1) && __mc_choose_bit())
            rest &= rest - 1;
        *condition &= ~(rest & -rest);
        __mc_end();
    }
    return 0;
}
int pthread_cond_broadcast(unsigned *condition) {
    if (__mc_is_strict())
        __mc_begin(), *condition = 0, __mc_end();
    return 0;
}

// A read-write lock holds the number of its readers, or that of its writer negated. As in glibc, a writer that waits
// holds up no reader.
int pthread_rwlock_init(int *lock, const int *attributes) {
    if (attributes)
        __mc_unsupported("attributes of a read-write lock");
    return __mc_begin(), *lock = 0, __mc_end(), 0;
}
int pthread_rwlock_destroy(int *lock) {
    return __mc_begin(), __mc_require(!*lock, "a call that destroys a lock that is held"), __mc_end(), 0;
}
int pthread_rwlock_rdlock(int *lock) {
    __mc_begin(), __mc_await(*lock >= 0);
    return *lock += 1U, __mc_holding(lock, 1), __mc_end(), 0;
}
int pthread_rwlock_wrlock(int *lock) {
    __mc_begin(), __mc_await(!*lock);
    return *lock = -__mc_self, __mc_holding(lock, 0), __mc_end(), 0;
}
int pthread_rwlock_tryrdlock(int *lock) {
    __mc_begin();
    if (*lock < 0)
        return __mc_end(), 16;
    return *lock += 1U, __mc_holding(lock, 1), __mc_end(), 0;
}
int pthread_rwlock_trywrlock(int *lock) {
    __mc_begin();
    if (*lock)
        return __mc_end(), 16;
    return *lock = -__mc_self, __mc_holding(lock, 0), __mc_end(), 0;
}
int pthread_rwlock_unlock(int *lock) {
    __mc_assuming("only the thread that holds a lock unlocks it");
    __mc_begin(), __mc_releasing(lock);
    __mc_require(*lock > 0 || *lock == (int)-__mc_self, "a call that unlocks a lock that the thread does not hold");
    return *lock = *lock > 0 ? *lock - 1U : 0, __mc_end(), 0;
}

int pthread_spin_init(int *lock, int is_shared) { return pthread_rwlock_init(lock, 0); }
int pthread_spin_destroy(int *lock) { return pthread_rwlock_destroy(lock); }
int pthread_spin_lock(int *lock) { return pthread_rwlock_wrlock(lock); }
int pthread_spin_trylock(int *lock) { return pthread_rwlock_trywrlock(lock); }
int pthread_spin_unlock(int *lock) { return pthread_rwlock_unlock(lock); }

int sem_init(unsigned *semaphore, int is_shared, unsigned value) {
    if (value > 0x7fffffff)
        return __mc_errno = 22, -1;
    return __mc_begin(), *semaphore = value, __mc_end(), 0;
}
int sem_destroy(unsigned *semaphore) { return __mc_begin(), *semaphore, __mc_end(), 0; }
int sem_wait(unsigned *semaphore) {
    __mc_assuming("no signal arrives");
    return __mc_begin(), __mc_await(*semaphore), --*semaphore, __mc_end(), 0;
}
int sem_trywait(unsigned *semaphore) {
    __mc_begin();
    if (!*semaphore)
        return __mc_end(), __mc_errno = 11, -1;
    return --*semaphore, __mc_end(), 0;
}
int sem_timedwait(unsigned *semaphore, const long *time) {
    __mc_read_time(time);
    return sem_trywait(semaphore) ? (__mc_errno = time[1] + 0UL >= 1000000000 ? 22 : 110, -1) : 0;
}
int sem_post(unsigned *semaphore) {
    __mc_begin();
    if (*semaphore == 0x7fffffff)
        return __mc_end(), __mc_errno = 75, -1;
    return ++*semaphore, __mc_end(), 0;
}
int sem_getvalue(unsigned *semaphore, int *value) {
    __mc_begin();
    unsigned own = *semaphore;
    return __mc_end(), *value = own, 0;
}

// A barrier holds how many threads it is for, how many have come, whether the round is odd, and how many have not left.
// As in glibc, the last thread to come is the serial one.
int pthread_barrier_init(unsigned *barrier, const int *attributes, unsigned count) {
    if (count - 1 >= 0x7ffffffe)
        return 22;
    return __mc_begin(), barrier[0] = count, barrier[1] = barrier[2] = barrier[3] = 0, __mc_end(), 0;
}
int pthread_barrier_destroy(unsigned *barrier) {
    __mc_begin();
    __mc_require(!barrier[1], "a call of pthread_barrier_destroy on a barrier that a thread waits at");
    return __mc_await(!barrier[3]), __mc_end(), 0;
}
int pthread_barrier_wait(unsigned *barrier) {
    __mc_begin(), __mc_await(!barrier[3]);
    unsigned round = barrier[2];
    if (++barrier[1] == barrier[0])
        return barrier[3] = barrier[0] - 1, barrier[1] = 0, barrier[2] = !round, __mc_end(), -1;
    __mc_end();
    return __mc_begin(), __mc_await(barrier[2] != round), barrier[3]--, __mc_end(), 0;
}
