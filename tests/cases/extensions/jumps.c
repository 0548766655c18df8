// mc --entry unwinds --algo impact => TRUE
// mc --entry unwinds --property all => TRUE
// mc --entry stale => FALSE(valid-call)
// mc --entry indeterminate => UNKNOWN (unsupported
// mc --entry dispatch --algo each => TRUE
// mc --entry wild => FALSE(undefined-behaviour)
#include <assert.h>
#include <setjmp.h>

static jmp_buf outer, inner;
static int kept = 7;

static int fail(jmp_buf where, int code) {
  char room[4] = {0};
  if (!room[0]) longjmp(where, code);
  return 1;
}

static void middle(void) {
  if (setjmp(inner) == 0) kept = fail(inner, 0);
  kept = fail(outer, 5);
}

void unwinds(void) {
  volatile int passes = 0;
  int code = setjmp(outer);
  passes++;
  if (code == 0) middle();
  assert(code == 5 && passes == 2 && kept == 7);
}

static void save(void) { setjmp(outer); }
void stale(void) { save(), longjmp(outer, 1); }

void indeterminate(void) {
  int changed = 0;
  if (setjmp(outer)) assert(changed == 1);
  else changed = 1, fail(outer, 1);
}

void dispatch(_Bool twice) {
  static const int offsets[] = {&&once - &&once, &&again - &&once};
  int count = 0;
  goto *(&&once + offsets[twice]);
again:
  count++;
once:
  assert(count == twice);
}

void wild(void) {
  void *target = &&end;
  goto *(char *)&kept;
end:;
}
