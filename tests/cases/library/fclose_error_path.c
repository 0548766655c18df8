// mc --malloc-never-fails => FALSE(valid-free)
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  FILE *f = fopen("/dev/full", "w");
  if (!f) return 0;
  char *buffer = malloc(4);
  fputs("abc", f);
  if (fclose(f) != 0) free(buffer);
  free(buffer);
}
