// mc --entry ends_as_in_glibc => TRUE
// mc --entry short_decimals_are_exact => TRUE
// mc --entry others_are_approximated => UNKNOWN (unsupported: the exact result of
// mc --entry unterminated => FALSE(valid-deref)
// mc --entry any_text => TRUE
#include <assert.h>
#include <mc.h>
#include <stdlib.h>

static void ends(const char *text, int length) {
  char *end;
  strtod(text, &end);
  assert(end == text + length);
}

void ends_as_in_glibc(void) {
  ends("", 0); ends("  ", 0); ends("-", 0); ends("+.", 0);
  ends("1", 1); ends(" -12.5x", 6); ends("0.1", 3); ends("1234567", 7);
  ends("3.", 2); ends(".5e", 2); ends("1e+", 1); ends("2E-3z", 4);
  ends("0x", 1); ends("0x1.8p1q", 7); ends("0x.8", 4); ends("0xg", 1);
  ends("1.2.3", 3); ends("inf", 3); ends("-INFINITYx", 9); ends("infinit", 3);
  ends("nan", 3); ends("NaN(a_1)b", 8); ends("nan(a-", 3); ends("12345678901234567890", 20);
  ends("1e99999", 7); ends("\t7", 2); ends("0x1p", 3); ends("1f", 1);
}

void short_decimals_are_exact(void) {
  assert(atof(" -12.5x") == -12.5 && strtod("0.1", 0) == 0.1 && strtof("0.1", 0) == 0.1f && strtold(".3", 0) == 0.3L);
  assert(atof("1234567") == 1234567 && atof("3.") == 3 && atof("x") == 0 && 1 / atof("-0") < 0);
}

void others_are_approximated(void) { assert(atof("0x1p3") == 8); }

void unterminated(void) {
  char digits[2] = "12";
  atof(digits);
}

void any_text(void) {
  char text[5] = "";
  __VERIFIER_nondet_memory(text, 4);
  atof(text);
}
