// mc --property valid-memsafety --entry twice --algo each => FALSE(valid-free)
//   double free
//   note: it was freed here
// mc --property valid-memsafety --entry not_heap => FALSE(valid-free)
//   free of local (4 bytes), which is not on the heap
// mc --property valid-memsafety --entry inside => FALSE(valid-free)
//   free at offset 1
// mc --property valid-memsafety --entry moved => FALSE(valid-free)
// mc --property valid-memsafety --entry resized => FALSE(valid-free)
// mc --property valid-memsafety --entry proper --algo each => TRUE
#include <stdlib.h>

void twice(int again) { char *p = malloc(1); free(p); if (again == 5) free(p); }
void not_heap(void) { int local; free(&local); }
void inside(void) { char *p = malloc(2); free(p + 1); }
void moved(void) { char *p = malloc(2), *q = realloc(p, 4); free(q); free(p); }
void resized(void) { char *p = malloc(2); free(p); p = realloc(p, 4); }
void proper(int wanted) { char *p = wanted ? malloc(0) : NULL; free(p); }
