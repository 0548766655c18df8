// mc --entry short_read => TRUE
// mc --entry full_read => FALSE(valid-deref)
// mc --entry sizes => TRUE
// mc --entry mapping => TRUE
// mc --entry signal_sets => TRUE
// mc --entry relock => FALSE(no-deadlock)
// mc --entry recursive_lock => TRUE
// mc --entry pushed_back => TRUE
// mc --entry line_ends --unwind 3 => UNKNOWN (safe up to 3
// mc --entry descriptors => TRUE
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_and_terminate(size_t most) {
  char text[8];
  int descriptor = open("notes", O_RDONLY);
  ssize_t got = read(descriptor, text, most);
  if (got >= 0) text[got] = 0;
  close(descriptor);
}
void short_read(void) { read_and_terminate(7); }
void full_read(void) { read_and_terminate(8); }

void sizes(void) {
  struct stat status;
  if (stat("notes", &status) == 0) assert(status.st_size >= 0);
}

void mapping(void) {
  char *page = mmap(0, 100, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return;
  assert(page[99] == 0);
  munmap(page, 100);
}

void signal_sets(void) {
  sigset_t set;
  sigemptyset(&set), sigaddset(&set, SIGTERM);
  assert(sigismember(&set, SIGTERM) == 1 && sigismember(&set, SIGINT) == 0);
}

void relock(void) {
  static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&plain), pthread_mutex_lock(&plain);
}

void recursive_lock(void) {
  static pthread_mutex_t own = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  assert(!pthread_mutex_lock(&own) && !pthread_mutex_lock(&own) && !pthread_mutex_unlock(&own));
}

void pushed_back(void) { assert(ungetc('x', stdin) == 'x' && getchar() == 'x'); }

void line_ends(void) {
  char *line = 0;
  size_t room = 0;
  ssize_t length = getline(&line, &room, stdin);
  if (length > 0) assert(line[length] == 0 && room > length);
  free(line);
}

void descriptors(void) { assert(fileno(stdin) == 0 && fileno(stdout) == 1 && fileno(stderr) == 2); }
