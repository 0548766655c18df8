// mc --algo k-induction => TRUE
#include <stdio.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) puts(argv[i]);
}
