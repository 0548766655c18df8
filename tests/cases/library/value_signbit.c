// mc => FALSE(assertion)
#include <assert.h>
#include <math.h>
int main(void) { volatile float f = -1; assert(signbit(f) == 1); }
