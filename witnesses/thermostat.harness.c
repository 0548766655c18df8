/*
 * Makes the program violate unreach-call. In the folder where mc ran:
 *   gcc -g -w -std=gnu17 -fno-builtin -fwrapv thermostat.c out/harness.c -lm -o out/harness && out/harness </dev/null
 */

extern long mc_write(int, const void *, unsigned long) __asm__("write");

__attribute__((noreturn, unused)) static void mc_leave(const char *message, int is_error) {
  mc_write(2, message, __builtin_strlen(message));
  if (is_error) __builtin_abort();
  __builtin_exit(0);
}

const char *__asan_default_options(void) { return "detect_stack_use_after_return=1:detect_leaks=0"; }

int __VERIFIER_nondet_int() {
  static struct { int value; unsigned long long repeats; } results[] = {
    {25, 1},
  };
  static unsigned long next;
  if (next == sizeof results / sizeof *results) return 0;
  return results[--results[next].repeats ? next : next++].value;
}

__attribute__((weak)) void reach_error() { mc_leave("reach_error() is called\n", 1); }
/* mc checksum b1a4beb7047b57ffa5f0f43ea881a514d61cf0531a7d5664b833d956d2117fe8 */
