// mc => TRUE
// mc --data-model ILP32 => TRUE
// Each assertion holds under gcc and glibc too.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static void scanning(void) {
  char word[8], rest[8];
  int a, b, taken;
  short small;
  double real;
  assert(sscanf(" -12 0x1f abc", "%d %i %7s%n", &a, &b, word, &taken) == 3);
  assert(a == -12 && b == 31 && !strcmp(word, "abc") && taken == 13);
  assert(sscanf("1234", "%2d%hd", &a, &small) == 2 && a == 12 && small == 34);
  assert(sscanf("key=a-z]", "%7[^=]=%7[]a-z-]", word, rest) == 2 && !strcmp(rest, "a-z]"));
  assert(sscanf("  ", "%d", &a) == EOF && sscanf("x", "%d", &a) == 0 && sscanf("7", "%*d%d", &a) == EOF);
  assert(sscanf("5% 2.5", "%d%% %lf", &a, &real) == 2 && real == 2.5);
}

static void dates(void) {
  char text[40];
  time_t leap_day = 951827696, before = -1;
  struct tm *date = gmtime(&leap_day);
  assert(date->tm_year == 100 && date->tm_mon == 1 && date->tm_mday == 29 && date->tm_wday == 2 && date->tm_yday == 59);
  assert(strftime(text, sizeof text, "%F %T %a %b %j", date) == 31 && !strcmp(text, "2000-02-29 12:34:56 Tue Feb 060"));
  date->tm_mday += 307;
  assert(timegm(date) == leap_day + 307 * 86400 && date->tm_year == 101 && date->tm_yday == 0);
  assert(!strcmp(asctime(gmtime(&before)), "Wed Dec 31 23:59:59 1969\n"));
}

static void options(void) {
  char *argv[] = {"p", "-ab", "x", "--lev=3", "-c", "--", "-a", 0};
  struct option names[] = {{"level", required_argument, 0, 'l'}, {0}};
  opterr = 0;
  assert(getopt_long(7, argv, "ab:", names, 0) == 'a');
  assert(getopt_long(7, argv, "ab:", names, 0) == 'b' && optarg == argv[2]);
  assert(getopt_long(7, argv, "ab:", names, 0) == 'l' && !strcmp(optarg, "3"));
  assert(getopt_long(7, argv, "ab:", names, 0) == '?' && optopt == 'c');
  assert(getopt_long(7, argv, "ab:", names, 0) == -1 && optind == 6);
  char *mixed[] = {"p", "file", "-b", "x", "more", 0};
  optind = 0;
  if (getopt(5, mixed, "b:") == 'b') assert(getopt(5, mixed, "b:") == -1 && optind == 3 && !strcmp(mixed[3], "file"));
}

static void texts(void) {
  char text[24], *made;
  assert(!strcmp(strerror(ENOENT), "No such file or directory") && !strcmp(strerror(200), "Unknown error 200"));
  sprintf(text, "%.1f|%07.2f|%.0f|%f", 0.25, -3.14159, 2.5, 0.9999999);
  assert(!strcmp(text, "0.2|-003.14|2|1.000000"));
  if (asprintf(&made, "%s%d", "n", 42) >= 0) assert(!strcmp(made, "n42")), free(made);
  assert(!strcmp(setlocale(LC_ALL, "C"), "C") && *localeconv()->decimal_point == '.');
  assert(wcscmp(L"ab", L"b") < 0 && *wcschr(L"abc", L'c') == L'c' && strchrnul(text, '#') == text + 22);
}

int main(void) {
  scanning(), dates(), options(), texts();
  volatile double one = 1;
  assert(exp(one - 1) == 1 && log(one) == 0 && pow(2 * one, 10) == 1024 && sin(one) >= 0 && isnan(asin(2 * one)));
}
