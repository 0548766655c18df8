/* Runs programs that are linked into this binary, each in a process of its own, so that a tool starts only once.
   Each line of the input is "PROGRAM INPUT FAILING", where FAILING is the allocation that fails, or 0 for none.
   What a run writes to stderr is followed there by "@end STATUS", the status being wait's. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern int (*const programs[])(void);
static int input, failing;

unsigned char __VERIFIER_nondet_uchar(void) { return input; }

void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t);
void *__wrap_malloc(size_t size) { return --failing ? __real_malloc(size) : NULL; }
void *__wrap_calloc(size_t count, size_t size) { return --failing ? __real_calloc(count, size) : NULL; }
void *__wrap_realloc(void *old, size_t size) { return --failing ? __real_realloc(old, size) : NULL; }

int main(void) {
  int program, status;
  /* A child's exit would otherwise move the shared position in the input. */
  setvbuf(stdin, NULL, _IONBF, 0);
  while (scanf("%d %d %d", &program, &input, &failing) == 3) {
    pid_t child = fork();
    if (child == 0) {
      alarm(60);
      exit(programs[program]());
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) {
      perror("cannot run a program");
      return 1;
    }
    fprintf(stderr, "\n@end %d\n", status);
  }
  return 0;
}
