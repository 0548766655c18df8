// mc -std=gnu2x => TRUE
#include <assert.h>
static_assert(__builtin_popcount(0b1011) == 3 && __builtin_bswap16(1) == 256);
constexpr int thousand = 1'000;
int main(void) {
  alignas(8) bool is_set = true;
  auto half = thousand / 2;
  char *nothing = nullptr;
  enum { LIMIT = thousand };
  assert(is_set != false && sizeof true == 1 && half == LIMIT / 2 && !nothing);
}
