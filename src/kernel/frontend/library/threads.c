// The threads of <pthread.h>. A `pthread_t` is the thread's number.

// Primitives. See `lower/threads.rs`, and `program/threads.rs` for their meaning.
void __mc_begin(void);
void __mc_begin_acquiring(void);
void __mc_begin_commuting(void);
void __mc_begin_weak(void);
void __mc_end(void);
// The condition is evaluated again each time that the thread may go on, so it must have no calls and no branches.
void __mc_await(_Bool);
void __mc_await_end(size_t thread);
void __mc_await_others(void);
void __mc_holding(void *lock, _Bool is_shared);
void __mc_releasing(void *lock);
void __mc_spawn(size_t thread, void *start, void *argument, _Bool returns_int);
void __mc_make_thread_locals(void);
void __mc_end_thread_locals(void);

// A weak compare-and-exchange may fail for no reason.
int __mc_exchange_goes_through(_Bool is_weak) { return !is_weak || !__mc_choose_bit(); }

size_t __mc_self = 1;
size_t __mc_last_thread = 1;
void *__mc_thread_results[1 << 24];
// Whether each thread is joined or detached.
char __mc_is_claimed[1 << 24];
void *__mc_exit_value;

int __mc_create(size_t *thread, _Bool is_detached, void *start, void *argument, _Bool returns_int) {
    __mc_assuming("creating a thread or a lock succeeds, and a run creates fewer than 16 million threads");
    __mc_begin_commuting();
    size_t number = ++__mc_last_thread;
    __VERIFIER_assume(number < 1 << 24);
    if (__mc_is_strict() && is_detached)
        __mc_is_claimed[number] = 1;
    __mc_end();
    *thread = number;
    __mc_spawn(number, start, argument, returns_int);
    return 0;
}
int pthread_create(size_t *thread, const int *attributes, void *start, void *argument) {
    return __mc_create(thread, attributes && *attributes, start, argument, 0);
}

// `pthread_exit` comes back to here.
void *__mc_start_thread(void *start, void *argument) { return ((void *(*)(void *))start)(argument); }
int __mc_start_c11_thread(void *start, void *argument) { return ((int (*)(void *))start)(argument); }

void __mc_run_thread(size_t self, void *start, void *argument, _Bool returns_int) {
    __mc_make_thread_locals();
    __mc_self = self;
    void *result = returns_int ? 0 : __mc_start_thread(start, argument);
    if (returns_int)
        result = (void *)(long)__mc_start_c11_thread(start, argument);
    if (__mc_links("pthread_exit") && __mc_jump_frame)
        __mc_jump_frame = 0, result = __mc_exit_value;
    __mc_destroy_keys();
    __mc_begin_commuting();
    __mc_thread_results[self] = result;
    __mc_end();
    __mc_end_thread_locals();
}

// It leaves the open calls as `longjmp` does, so that their locals end. The first thread waits for the others.
void pthread_exit(void *result) {
    if (__mc_self == 1) {
        __mc_destroy_keys();
        __mc_begin(), __mc_await_others(), __mc_end();
        exit(0);
    }
    __mc_exit_value = result;
    __mc_jump_site = __mc_jump_value = 0, __mc_jump_frame = __mc_is_claimed;
}

void __mc_claim(size_t thread) {
    if (__mc_is_strict()) {
        __mc_begin_commuting();
        __mc_require(thread - 1 < __mc_last_thread, "a join or a detach of what is no thread");
        __mc_require(!__mc_is_claimed[thread & 0xffffff], "a join or a detach of a thread that is joined or detached already");
        __mc_is_claimed[thread & 0xffffff] = 1;
        __mc_end();
    }
}
int pthread_join(size_t thread, void **result) {
    __mc_claim(thread);
    if (__mc_is_strict() && thread == 1)
        __mc_unsupported("a join of the first thread");
    __mc_begin_commuting();
    __mc_await_end(thread);
    void *value = result ? __mc_thread_results[thread] : 0;
    __mc_end();
    if (result)
        *result = value;
    return 0;
}
int pthread_detach(size_t thread) { return __mc_claim(thread), 0; }
size_t pthread_self(void) { return __mc_self; }
int pthread_equal(size_t first, size_t second) { return first == second; }
int sched_yield(void) { return 0; }
int pthread_yield(void) { return 0; }

// The attributes of a thread say only whether it is detached.
int pthread_attr_init(int *attributes) { return *attributes = 0; }
int pthread_attr_destroy(int *attributes) { return *attributes, 0; }
int pthread_attr_setdetachstate(int *attributes, int state) { return state + 0U > 1 ? 22 : (*attributes = state, 0); }
int pthread_attr_getdetachstate(const int *attributes, int *state) { return *state = *attributes, 0; }
int pthread_attr_setstacksize(int *attributes, size_t size) { return *attributes, size < 16384 ? 22 : 0; }

// 1 while the function runs, and 2 after that.
int pthread_once(int *state, void (*work)(void)) {
    __mc_begin();
    __mc_await(*state != 1);
    _Bool is_first = !*state;
    if (is_first)
        *state = 1;
    __mc_end();
    if (is_first) {
        work();
        __mc_begin(), *state = 2, __mc_end();
    }
    return 0;
}

// A key is not used again once it is deleted.
unsigned __mc_key_count;
void *__mc_key_destructors[16];
void *__mc_key_values[16];
int pthread_key_create(unsigned *key, void *destructor) {
    __mc_begin();
    unsigned new = __mc_key_count++;
    if (new >= 16)
        __mc_unsupported("more than 16 keys of thread-specific data");
    __mc_key_destructors[new] = destructor;
    __mc_end();
    return *key = new, 0;
}
int pthread_key_delete(unsigned key) { return __mc_begin(), __mc_key_destructors[key] = 0, __mc_end(), 0; }
void *pthread_getspecific(unsigned key) { return __mc_key_values[key]; }
int pthread_setspecific(unsigned key, void *value) { return __mc_key_values[key] = value, 0; }
void __mc_destroy_keys(void) {
    _Bool has_called = 1;
    for (unsigned round = 0; __mc_links("pthread_key_create") && has_called && round < 4; round++) {
        has_called = 0;
        for (unsigned key = 0; key < 16; key++) {
            void *value = __mc_key_values[key];
            if (!value)
                continue;
            __mc_begin();
            void (*destructor)(void *) = __mc_key_destructors[key];
            __mc_end();
            __mc_key_values[key] = 0;
            if (destructor)
                destructor(value), has_called = 1;
        }
    }
}
