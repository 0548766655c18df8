// mc => FALSE(valid-deref)
#include <stdio.h>
int main(void) {
  FILE *log = fopen("/nonexistent/log.txt", "w");
  fprintf(log, "step %d\n", 1);
}
