// mc --entry width => TRUE
// mc --entry width --data-model ILP32 => FALSE(assertion)
// mc --entry sign => TRUE
// mc --entry sign --unsigned-char => FALSE(assertion)
// mc --entry device => TRUE
// mc --entry device --volatile-arbitrary => FALSE(assertion)
// mc --entry external --undefined-functions harmless => UNKNOWN (unsupported
// mc --entry external --undefined-functions pure => TRUE
// mc --entry external --undefined-functions havoc => FALSE(assertion)
#include <assert.h>
volatile int status;
void fill(int *);
void width(void) { assert(sizeof(long) == 8); }
void sign(void) { assert((char)-1 < 0); }
void device(void) { assert(status == 0); }
void external(void) { int x = 0; fill(&x); assert(x == 0); }
