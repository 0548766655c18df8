// mc --property no-overflow --entry add --algo each => FALSE(no-overflow)
//   signed overflow: 2147483647 + 1 does not fit in 32 bits
// mc --property no-overflow --entry subtract => FALSE(no-overflow)
//   -2147483648 - 1
// mc --property no-overflow --entry multiply => FALSE(no-overflow)
//   does not fit in 64 bits
// mc --property no-overflow --entry negate => FALSE(no-overflow)
//   -(-2147483648)
// mc --property no-overflow --entry divide => FALSE(no-overflow)
//   -2147483648 / -1
// mc --property no-overflow --entry modulo => FALSE(no-overflow)
// mc --property no-overflow --entry shift => FALSE(no-overflow)
//   1 << 31
// mc --property no-overflow --entry promoted => FALSE(no-overflow)
// mc --property no-overflow --entry unused => FALSE(no-overflow)
// mc --property no-overflow --entry constant => FALSE(no-overflow)
// mc --property no-overflow --entry harmless --algo each => TRUE
// mc --property no-overflow --entry wide => TRUE
// mc --property no-overflow --entry wide --data-model ILP32 => FALSE(no-overflow)
int add(int x) { return x + 1; }
int subtract(int x) { return --x; }
long long multiply(long long x) { return x * 3; }
int negate(int x) { return -x; }
int divide(int x, int y) { return y ? x / y : 0; }
int modulo(int x, int y) { return y ? x % y : 0; }
int shift(unsigned n) { return n < 32 ? 1 << n : 0; }
int promoted(unsigned short x) { return x * x; }
void unused(int x) { x + 1; }
int constant(void) { return 2147483647 + 1; }
long wide(int x) { return (long)x + 1; }

int harmless(int x, unsigned u, signed char c) {
  int sum;
  c++;
  c = x;
  u = -u * u + 1;
  if (__builtin_add_overflow(x, x, &sum))
    return x / 2;
  return x < 100 && x + 1 > 0 ? (x & 0xff) << 8 : c * c;
}
