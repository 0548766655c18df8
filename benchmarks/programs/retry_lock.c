// After the third failed attempt the lock is released twice.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

static int is_locked;

static void lock(void) {
  if (is_locked)
    reach_error();
  is_locked = 1;
}

static void unlock(void) {
  if (!is_locked)
    reach_error();
  is_locked = 0;
}

int main(void) {
  for (int attempt = 1;; attempt++) {
    lock();
    if (__VERIFIER_nondet_int() == 200)
      break;
    unlock();
    if (attempt == 3)
      break;
  }
  unlock();
  return 0;
}
