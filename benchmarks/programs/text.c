// A small library for `mc check`. One function is safe, one has a bug, and one relies on its callers.
#include <stdlib.h>

int count_spaces(const char *text, int length) {
  int count = 0;
  for (int i = 0; i < length; i++)
    count += text[i] == ' ';
  return count;
}

int *new_counter(void) {
  int *counter = malloc(sizeof *counter);
  *counter = 0;
  return counter;
}

unsigned share(unsigned total, unsigned people) { return total / people; }
