// mc --algo impact => TRUE
// mc --algo bmc -DLAST=1 => FALSE(assertion)
#include <assert.h>
#include <pthread.h>

#ifndef LAST
#define LAST 2
#endif

int depth;

void run(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
}

void *inner(void *unused) { return depth++, unused; }
void *outer(void *unused) { return depth++, run(inner), unused; }
int main(void) { run(outer), assert(depth == LAST); }
