/*
 * Makes the program violate unreach-call. Add the program's own -I and -D options to:
 *   gcc -g -fwrapv thermostat.c harness.c && ./a.out
 */

extern long mc_write(int, const void *, unsigned long) __asm__("write");

__attribute__((noreturn, unused)) static void mc_leave(const char *message, int is_error) {
  mc_write(2, message, __builtin_strlen(message));
  if (is_error) __builtin_abort();
  __builtin_exit(0);
}

int __VERIFIER_nondet_int() {
  static struct { int value; unsigned long long repeats; } results[] = {
    {25, 1},
  };
  static unsigned long next;
  if (next == sizeof results / sizeof *results) return 0;
  return results[--results[next].repeats ? next : next++].value;
}

__attribute__((weak)) void reach_error() { mc_leave("reach_error() is called\n", 1); }
