// mc --entry check --algo each => FALSE(abort)
// mc --entry check --property assertions => TRUE
// mc --entry trap => FALSE(abort)
// mc --entry panics => FALSE(abort)
// mc --entry unreachable => FALSE(undefined-behaviour)
// mc --entry unchecked_allocation => FALSE(valid-deref)
//   help: an allocation fails in this run
// mc --entry unchecked_allocation --malloc-never-fails => TRUE
//   malloc never fails
// mc --entry fine_out_of_memory --algo each => TRUE
// mc --entry fine_convention => TRUE
//   abort states an assumption
// mc --entry make --property all => TRUE
// mc --entry make_and_lose --property all => FALSE(valid-memtrack)
#include <stdlib.h>

_Noreturn void panic(const char *why);
void reach_error(void);

void check(int x) { if (x == 7) abort(); }
void trap(int x) { if (x == 7) __builtin_trap(); }
void panics(int x) { if (x == 7) panic("seven"); }
void unreachable(int x) { if (x == 7) __builtin_unreachable(); }
void unchecked_allocation(void) { int *p = malloc(sizeof *p); *p = 1; free(p); }
void fine_out_of_memory(void) { int *p = malloc(sizeof *p); if (!p) abort(); free(p); }
void fine_convention(int x) { if (x < 0) abort(); if (x == -1) reach_error(); }
int *make(int x) { int *p = malloc(sizeof *p); if (p) *p = x; return p; }
int *make_and_lose(int x) { make(x); return make(x); }
