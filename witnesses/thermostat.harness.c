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
  static unsigned long long given;
  if (next == sizeof results / sizeof *results) return 0;
  return results[++given < results[next].repeats ? next : (given = 0, next++)].value;
}

__attribute__((weak)) void reach_error() { mc_leave("reach_error() is called\n", 1); }
/* mc checksum 56ede9a5a7e82baba8f7630f9e20713e74157df647a7c01d8dfba7700482f52d */
