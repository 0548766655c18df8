// mc => FALSE(no-overflow)
#include <assert.h>
#include <stdlib.h>
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(void) {
  int v[4] = {-2000000000, 0, 2000000000, 2000000001};
  qsort(v, 4, sizeof *v, compare);
  for (int i = 1; i < 4; i++) assert(v[i - 1] <= v[i]);
}
