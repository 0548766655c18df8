// gcc's functions on the bits of integers. They have no loops, which would cost the engines far more.

unsigned short __builtin_bswap16(unsigned short x) { return (unsigned)x << 8 | x >> 8; }
unsigned __builtin_bswap32(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
unsigned long long __builtin_bswap64(unsigned long long x) {
    return (unsigned long long)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
}
unsigned short htons(unsigned short x) { return __builtin_bswap16(x); }
unsigned short ntohs(unsigned short x) { return __builtin_bswap16(x); }
unsigned htonl(unsigned x) { return __builtin_bswap32(x); }
unsigned ntohl(unsigned x) { return __builtin_bswap32(x); }

// What the optimiser may find out. Without it gcc says that it does not know.
int __builtin_constant_p(void) { return __mc_choose() && __mc_approximate_int(); }
size_t __builtin_object_size(const void *pointer, int kind, int is_visible) {
    if (!is_visible && !__mc_choose()) return kind < 2 ? -1 : 0;
    size_t size = (size_t)__mc_approximate_int() << 16 << 16 | (unsigned)__mc_approximate_int();
    if (size == (kind < 2 ? -1 : 0) || kind == 1) return size;
    size_t room = __mc_object_size(pointer) - __mc_object_offset(pointer);
    return (kind == 0 ? size < room : size > room) ? room : size;
}

int __builtin_popcount(unsigned x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (x + (x >> 16)) & 63;
}
int __builtin_popcountll(unsigned long long x) { return (unsigned)__builtin_popcount(x) + __builtin_popcount(x >> 32); }
int __builtin_popcountl(unsigned long x) { return __builtin_popcountll(x); }
int __builtin_parity(unsigned x) { return __builtin_popcount(x) & 1; }
int __builtin_parityl(unsigned long x) { return __builtin_popcountll(x) & 1; }
int __builtin_parityll(unsigned long long x) { return __builtin_popcountll(x) & 1; }

int __mc_of_zero(void) {
    if (__mc_is_cbmc())
        __CPROVER_assert(0);
    __mc_undefined("a count of the leading or trailing zeros of zero");
    return __mc_choose();
}

int __builtin_clz(unsigned x) {
    if (x == 0)
        return __mc_of_zero();
    x |= x >> 1, x |= x >> 2, x |= x >> 4, x |= x >> 8, x |= x >> 16;
    return __builtin_popcount(~x);
}
int __builtin_clzll(unsigned long long x) { return x >> 32 ? __builtin_clz(x >> 32) : 32U + __builtin_clz(x); }
int __builtin_clzl(unsigned long x) { return sizeof x == 4 ? __builtin_clz(x) : __builtin_clzll(x); }
int __builtin_ctz(unsigned x) { return x ? __builtin_popcount(~x & (x - 1)) : __mc_of_zero(); }
int __builtin_ctzll(unsigned long long x) { return x ? __builtin_popcountll(~x & (x - 1)) : __mc_of_zero(); }
int __builtin_ctzl(unsigned long x) { return __builtin_ctzll(x); }
int ffs(int x) { return x ? __builtin_popcount(x ^ (x - 1U)) : 0; }
int ffsll(long long x) { return x ? __builtin_popcountll(x ^ (x - 1ULL)) : 0; }
int ffsl(long x) { return ffsll(x); }
int __builtin_clrsb(int x) { return x == 0 || x == -1 ? 31 : __builtin_clz(x < 0 ? ~x : x) - 1; }
int __builtin_clrsbll(long long x) { return x == 0 || x == -1 ? 63 : __builtin_clzll(x < 0 ? ~x : x) - 1; }
int __builtin_clrsbl(long x) { return sizeof x == 4 ? __builtin_clrsb(x) : __builtin_clrsbll(x); }
