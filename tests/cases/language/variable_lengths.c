// mc => TRUE
// mc --entry negative => FALSE(undefined-behaviour)
// mc --entry zero => FALSE(undefined-behaviour)
// mc --entry zero --property valid-memsafety => TRUE
// mc --entry huge => FALSE(undefined-behaviour)
// mc --entry wraps => FALSE(undefined-behaviour)
// mc --entry square => TRUE
#include <assert.h>
#include <string.h>

static int sum(int count, const int items[count]) { return count ? items[0] + sum(count - 1, items + 1) : 0; }

int main(void) {
    int n = 2, items[n];
    items[0] = items[1] = 3;
    assert(sum(n, items) == 6);
}

int negative(void) { volatile int n = -5; char a[n]; memset(a, 0, sizeof a); return a[0]; }
void zero(unsigned char n) { char a[n]; }
void huge(void) { size_t n = (size_t)1 << 62; int a[n]; }
void wraps(void) { size_t n = (size_t)1 << 32; char a[n][n]; }
void square(int n) { if (n > 0 && n < 1000) { int a[n][n]; } }
