// mc => TRUE
#include <assert.h>
#include <stdlib.h>
#include <errno.h>
int main(void) {
  volatile size_t n = -1;
  void *p = calloc(n, 2);
  if (!p) assert(errno == ENOMEM);
  free(p);
}
