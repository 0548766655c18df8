// mc --property all --entry divide --algo each => FALSE(division-by-zero)
//   division by zero: 10 / 0
// mc --property all --entry too_far => FALSE(valid-shift)
//   shift count outside 0 to 31: 1 >> 32
// mc --property all --entry backwards => FALSE(valid-shift)
//   1 << -1
// mc --property all --entry guarded --algo each => TRUE
// mc --property no-overflow --entry divide => TRUE
unsigned divide(unsigned x) { return 10 / (x - 3); }
unsigned too_far(unsigned long n) { return n <= 32 ? 1u >> n : 0; }
unsigned backwards(int n) { return -1 <= n && n < 32 ? 1u << n : 0; }
double guarded(unsigned x, unsigned n, double d) { return (x ? 10 % x : x << (n & 31)) / d; }
