/* One thread runs at a time. Its turn is over once it has come as far as the table says, or when nothing has happened for
 * a while. After the last turn all run freely. ThreadSanitizer is kept from seeing any of this. */
#define MC_UNSEEN __attribute__((no_sanitize("thread"), no_sanitize("address"), unused))
#define MC_GET(variable) __atomic_load_n(&variable, __ATOMIC_ACQUIRE)
#define MC_TURNS (sizeof mc_turns / sizeof *mc_turns)
extern long mc_system_call(long, ...) __asm__("syscall");
extern unsigned mc_alarm(unsigned) __asm__("alarm");
extern void *mc_signal(int, void (*)(int)) __asm__("signal");
static unsigned long mc_turn, mc_ticks, mc_created;
static __thread unsigned long mc_self, mc_calls, mc_reads, mc_writes, mc_depth;

MC_UNSEEN static void mc_end_turn(unsigned long turn) {
  __atomic_compare_exchange_n(&mc_turn, &turn, turn + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Comes before each step that is counted. */
MC_UNSEEN static void mc_pace(int is_call) {
  long pause[2] = {0, 200000};
  unsigned long idle = 0, seen = 0;
  for (unsigned long turn; !mc_depth && (turn = MC_GET(mc_turn)) < MC_TURNS;) {
    if (mc_turns[turn].thread != mc_self) {
      mc_system_call(sizeof(long) == 8 ? 35 : 162, pause, 0);
      idle = seen == turn + MC_GET(mc_ticks) ? idle + 1 : 0, seen = turn + MC_GET(mc_ticks);
      if (idle == 1000) mc_end_turn(turn);
    } else if (mc_calls < mc_turns[turn].calls
        || (mc_calls == mc_turns[turn].calls && !is_call && (mc_reads < mc_turns[turn].reads || mc_writes < mc_turns[turn].writes))) {
      break;
    } else {
      mc_end_turn(turn);
    }
  }
  __atomic_fetch_add(&mc_ticks, 1, __ATOMIC_RELAXED);
}

MC_UNSEEN static int mc_called(int result) {
  mc_calls++, mc_reads = mc_writes = 0;
  mc_pace(0);
  return result;
}

MC_UNSEEN static void mc_access(const volatile void *at, int reads, int writes) {
  if ((unsigned long) ((char *) at - (char *) &at) < 1 << 23) return;
  mc_pace(0);
  mc_reads += reads, mc_writes += writes;
}

MC_UNSEEN static void mc_end_thread(void *unused) {
  for (unsigned long turn = MC_GET(mc_turn); turn < MC_TURNS; turn++)
    if (mc_turns[turn].thread == mc_self) mc_calls = -1, mc_pace(1);
}

struct mc_start { void *(*function)(void *), *argument; unsigned long thread; };
static struct mc_start mc_starts[MC_THREADS];
static unsigned mc_key;
extern int pthread_key_create(unsigned *, void (*)(void *)), pthread_setspecific(unsigned, void *);
extern int __real_pthread_create(), __real_pthread_join();

MC_UNSEEN static void *mc_run_thread(struct mc_start *start) {
  mc_self = start->thread;
  pthread_setspecific(mc_key, start);
  mc_pace(0);
  return start->function(start->argument);
}

/* A thread that takes no turn in the run is not made. */
MC_UNSEEN int __wrap_pthread_create(unsigned long *thread, void *attributes, void *(*function)(void *), void *argument) {
  mc_pace(1);
  unsigned long number = __atomic_add_fetch(&mc_created, 1, __ATOMIC_RELAXED), has_turn = 0;
  for (unsigned long turn = 0; turn < MC_TURNS; turn++) has_turn |= mc_turns[turn].thread == number;
  if (!has_turn) return *thread = 0, mc_called(0);
  mc_starts[number] = (struct mc_start) {function, argument, number};
  return mc_called(__real_pthread_create(thread, attributes, mc_run_thread, &mc_starts[number]));
}
MC_UNSEEN int __wrap_pthread_join(unsigned long thread, void **result) {
  mc_pace(1);
  if (!thread) mc_leave("the run has left its schedule\n", 0);
  return mc_called(__real_pthread_join(thread, result));
}
extern int __real_pthread_detach();
int __wrap_pthread_detach(unsigned long thread) { return thread ? __real_pthread_detach(thread) : 0; }
int __wrap_thrd_create(unsigned long *thread, void *function, void *argument) { return __wrap_pthread_create(thread, 0, function, argument); }
int __wrap_thrd_join(unsigned long thread, int *result) {
  void *value;
  __wrap_pthread_join(thread, &value);
  if (result) *result = (long) value;
  return 0;
}

#define MC_COUNTED(function) \
  extern int __real_##function(void *); \
  int __wrap_##function(void *object) { return mc_pace(1), mc_called(__real_##function(object)); }
MC_COUNTED(pthread_mutex_lock) MC_COUNTED(pthread_mutex_trylock) MC_COUNTED(pthread_mutex_unlock)
MC_COUNTED(pthread_cond_signal) MC_COUNTED(pthread_cond_broadcast) MC_COUNTED(pthread_barrier_wait)
MC_COUNTED(pthread_rwlock_rdlock) MC_COUNTED(pthread_rwlock_wrlock) MC_COUNTED(pthread_rwlock_unlock)
MC_COUNTED(pthread_spin_lock) MC_COUNTED(pthread_spin_unlock) MC_COUNTED(sem_wait) MC_COUNTED(sem_trywait) MC_COUNTED(sem_post)
int __wrap_mtx_lock(void *mutex) { return __wrap_pthread_mutex_lock(mutex); }
int __wrap_mtx_unlock(void *mutex) { return __wrap_pthread_mutex_unlock(mutex); }

/* A wait may end at any time, so it ends when the schedule says. */
extern int __real_pthread_cond_wait(void *, void *);
MC_UNSEEN int __wrap_pthread_cond_wait(void *condition, void *mutex) {
  __wrap_pthread_mutex_unlock(mutex), __wrap_pthread_mutex_lock(mutex);
  return MC_GET(mc_turn) >= MC_TURNS ? __real_pthread_cond_wait(condition, mutex) : 0;
}
int __wrap_cnd_wait(void *condition, void *mutex) { return __wrap_pthread_cond_wait(condition, mutex); }

static long mc_section[8];
MC_UNSEEN __attribute__((weak)) void __VERIFIER_atomic_begin(void) {
  mc_pace(1);
  if (!mc_depth++) __real_pthread_mutex_lock(mc_section);
}
MC_UNSEEN __attribute__((weak)) void __VERIFIER_atomic_end(void) {
  if (mc_depth && !--mc_depth) __real_pthread_mutex_unlock(mc_section);
  mc_called(0);
}

MC_UNSEEN static void mc_watch(int signal) {
  static unsigned long seen = -1;
  unsigned long now = MC_GET(mc_turn) + MC_GET(mc_ticks);
  if (now == seen) mc_leave(MC_STANDSTILL);
  seen = now, mc_alarm(1);
}
__attribute__((constructor)) static void mc_prepare(void) {
  pthread_key_create(&mc_key, mc_end_thread);
  mc_signal(14, mc_watch), mc_alarm(1);
}
