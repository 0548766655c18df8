// mc --undefined-functions harmless => TRUE
//   `sensor`, which has no body, returns any value and has no other effect
// mc --undefined-functions strict => UNKNOWN (unsupported: a call of `sensor`, which has no body
// mc => TRUE
// mc -DWRITES => FALSE(assertion)
// mc -DWRITES --undefined-functions harmless => UNKNOWN (unsupported: a call of `fill`, which has no body and gets a writable pointer
// mc -DWRITES --undefined-functions pure => TRUE
// mc -DWRITES --undefined-functions havoc => FALSE(assertion)
#include <assert.h>
int sensor(const int *, char *);
void fill(int *);

int main(void) {
    int value = 1;
    sensor((const int *)&value, "name");
#ifdef WRITES
    fill(&value);
#endif
    assert(value == 1);
}
