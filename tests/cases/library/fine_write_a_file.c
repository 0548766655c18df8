// mc => TRUE
#include <stdio.h>
struct record { char kind; long id; };
int main(void) {
  struct record r = {'a', 1};
  FILE *out = fopen("/dev/null", "wb");
  if (!out) return 1;
  fprintf(out, "%c %ld %s\n", r.kind, r.id, "end");
  fwrite(&r, sizeof r, 1, out);
  return fclose(out) != 0;
}
