// mc => FALSE(assertion)
// mc --stubs stubs.h => TRUE
// mc --no-body secret --entry calls_secret => FALSE(assertion)
// mc --entry calls_secret => TRUE
#include <assert.h>

int limit = 1;
int checksum(int x) { return x * 31; }
static int hidden(void) { return 1; }
static int mangled(void) { return 1; }
static int secret(void) { return 7; }

int through_export(void);
void calls_secret(void) { assert(secret() == 7); }
int main(void) { assert(checksum(1) + hidden() + mangled() + limit == 0 && through_export() == 7); }
