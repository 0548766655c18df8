// mc first.c => TRUE
// mc => error
//   the entry function `main` is not defined
struct pair { int a, b; } shared = { 1, 2 };
int table[] = { 4, 5 }, common = 1000;
#ifdef CLASH
int total = 2;
#endif
static int own(void) { return 10; }
int hook(void) { return 100; }
int sum(struct pair p) { return p.a + p.b + own(); }
