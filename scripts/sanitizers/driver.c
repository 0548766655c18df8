/* Runs programs that are linked into this binary, each in a process of its own, so that a tool starts only once.
   Each line of the input is "PROGRAM INPUT FAILING", where FAILING is the allocation that fails, or 0 for none.
   What a run writes to stderr is followed there by "@end STATUS", the status being wait's. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern int (*const programs[])(void);
extern long failing_allocation;
static int input;

unsigned char __VERIFIER_nondet_uchar(void) { return input; }

int main(void) {
  int program, status;
  /* A child's exit would otherwise move the shared position in the input. */
  setvbuf(stdin, NULL, _IONBF, 0);
  while (scanf("%d %d %ld", &program, &input, &failing_allocation) == 3) {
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
