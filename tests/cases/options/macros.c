// mc -DLIMIT=1 => TRUE
// mc -D LIMIT=2 => FALSE(assertion)
// mc -DLIMIT=2 -ULIMIT -DLIMIT=1 => TRUE
// mc -DLIMIT=1 -U LIMIT => error
// mc -include include/limit.h => TRUE
// mc -I include -DFROM_HEADER => TRUE
// mc -DLIMIT=__STDC_VERSION__-199900 -std=c99 => TRUE
#include <assert.h>
#ifdef FROM_HEADER
#include <limit.h>
#endif
int main(void) { assert(LIMIT == 1); }
