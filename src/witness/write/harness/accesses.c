/* Under -fsanitize=thread, gcc calls these for each access. They take the place of the sanitizer. */
#define MC_PLAIN(size) \
  void __tsan_read##size(void *at) { mc_access(at, 1, 0); } \
  void __tsan_write##size(void *at) { mc_access(at, 0, 1); }
MC_PLAIN(1) MC_PLAIN(2) MC_PLAIN(4) MC_PLAIN(8) MC_PLAIN(16) MC_PLAIN(_range)
#define MC_UPDATE(bits, name, builtin) \
  __UINT##bits##_TYPE__ __tsan_atomic##bits##_##name(__UINT##bits##_TYPE__ *at, __UINT##bits##_TYPE__ value) { \
    return mc_access(at, 1, 1), __atomic_##builtin(at, value, __ATOMIC_SEQ_CST); \
  }
#define MC_EXCHANGE(bits, strength) \
  int __tsan_atomic##bits##_compare_exchange_##strength(__UINT##bits##_TYPE__ *at, void *expected, __UINT##bits##_TYPE__ value) { \
    mc_access(at, 1, 0); \
    return __atomic_compare_exchange_n(at, expected, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && ++mc_writes; \
  }
#define MC_ATOMIC(bits) \
  __UINT##bits##_TYPE__ __tsan_atomic##bits##_load(__UINT##bits##_TYPE__ *at) { return mc_access(at, 1, 0), MC_GET(*at); } \
  void __tsan_atomic##bits##_store(__UINT##bits##_TYPE__ *at, __UINT##bits##_TYPE__ value) { \
    mc_access(at, 0, 1), __atomic_store_n(at, value, __ATOMIC_SEQ_CST); \
  } \
  MC_UPDATE(bits, exchange, exchange_n) MC_UPDATE(bits, fetch_add, fetch_add) MC_UPDATE(bits, fetch_sub, fetch_sub) \
  MC_UPDATE(bits, fetch_and, fetch_and) MC_UPDATE(bits, fetch_or, fetch_or) MC_UPDATE(bits, fetch_xor, fetch_xor) \
  MC_UPDATE(bits, fetch_nand, fetch_nand) MC_EXCHANGE(bits, strong) MC_EXCHANGE(bits, weak)
MC_ATOMIC(8) MC_ATOMIC(16) MC_ATOMIC(32) MC_ATOMIC(64)
void __tsan_init() {} void __tsan_atomic_thread_fence() {} void __tsan_atomic_signal_fence() {}
