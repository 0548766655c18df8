// mc --entry publish => TRUE
// mc --entry publish -DORDER=memory_order_relaxed => UNKNOWN (unsupported: an atomic access that is not sequentially consistent
// mc --entry load_then_store -DORDER=memory_order_relaxed => FALSE(assertion)
// mc --entry relaxed_before_threads => TRUE
// mc --entry spin => TRUE
// mc --entry weak_exchange => FALSE(assertion)
// mc --entry either_order => FALSE(assertion)
// mc --entry plain_operand => FALSE(no-data-race)
// mc --entry own_copies => TRUE
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef ORDER
#define ORDER memory_order_seq_cst
#endif

int data;
atomic_int first, second;

void beside(void *(*work)(void *)) {
    pthread_t other;
    pthread_create(&other, 0, work, 0);
    work(&data);
    pthread_join(other, 0);
}

void *send(void *is_main) {
    if (is_main)
        data = 1, atomic_store_explicit(&first, 1, ORDER);
    else if (atomic_load_explicit(&first, ORDER))
        assert(data == 1);
    return 0;
}
void publish(void) { beside(send); }

void *increment(void *unused) { return atomic_store_explicit(&first, atomic_load_explicit(&first, ORDER) + 1, ORDER), unused; }
void load_then_store(void) { beside(increment), assert(first == 2); }

void *add(void *unused) { return atomic_fetch_add(&first, 1), unused; }
void relaxed_before_threads(void) { atomic_store_explicit(&first, 1, memory_order_relaxed), beside(add), assert(first == 3); }

void *under_spin_lock(void *unused) {
    for (int expected = 0; !atomic_compare_exchange_weak(&first, &expected, 1);)
        expected = 0;
    data++;
    first = 0;
    return unused;
}
void spin(void) { beside(under_spin_lock), assert(data == 2); }

void weak_exchange(void) { assert(atomic_compare_exchange_weak(&first, &data, 1)); }

// Read from left to right, the difference is never positive.
void *subtract(void *is_main) {
    if (is_main)
        assert(second - first <= 0);
    else
        first = 1, second = 1;
    return 0;
}
void either_order(void) { beside(subtract); }

void *add_data(void *is_main) {
    if (is_main)
        first += data;
    else
        __atomic_store_n(&data, 1, __ATOMIC_SEQ_CST);
    return 0;
}
void plain_operand(void) { beside(add_data); }

_Thread_local int own = 5, list[2] = {1};
void *use_own(void *unused) {
    static __thread int calls;
    assert(own++ == 5 && list[0]++ == 1 && calls++ == 0);
    return unused;
}
void own_copies(void) { beside(use_own); }
