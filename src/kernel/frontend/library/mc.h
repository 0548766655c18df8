/* The functions with which a harness gives mc its inputs and assumptions, and the macros for contracts. */
#ifndef MC_H
#define MC_H

/* Each call returns any value of the type. */
_Bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned int __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
__SIZE_TYPE__ __VERIFIER_nondet_size_t(void);
float __VERIFIER_nondet_float(void);
double __VERIFIER_nondet_double(void);

/* Fills the block with any bytes. */
void __VERIFIER_nondet_memory(void *block, __SIZE_TYPE__ size);

/* A heap block of zeros. It is never null. */
void *__VERIFIER_allocate(__SIZE_TYPE__ size);

/* Runs in which the condition is zero end here, and do not count. */
void __VERIFIER_assume(int condition);

/* A call of either violates the default property, as a failing assert does. */
void reach_error(void);
void __VERIFIER_error(void);

/* Contracts, which another compiler does not see. They stand after the head of a function or of a loop. */
#ifdef __MC__
#define MC_REQUIRES(...) __CPROVER_requires(__VA_ARGS__)
#define MC_ENSURES(...) __CPROVER_ensures(__VA_ARGS__)
#define MC_ASSIGNS(...) __CPROVER_assigns(__VA_ARGS__)
#define MC_FREES(...) __CPROVER_frees(__VA_ARGS__)
#define MC_INVARIANT(...) __CPROVER_loop_invariant(__VA_ARGS__)
#define MC_DECREASES(...) __CPROVER_decreases(__VA_ARGS__)

#define MC_RESULT __CPROVER_return_value
#define MC_OLD(value) __CPROVER_old(value)
#define MC_ON_ENTRY(value) __CPROVER_loop_entry(value)
#define MC_FRESH(pointer, size) __CPROVER_is_fresh(pointer, size)
#define MC_VALID(pointer, size) __CPROVER_r_ok(pointer, size)
#define MC_BYTES(pointer, size) __CPROVER_object_upto(pointer, size)
#define MC_FORALL(variable, ...) __CPROVER_forall { variable; __VA_ARGS__ }
#define MC_EXISTS(variable, ...) __CPROVER_exists { variable; __VA_ARGS__ }
#else
#define MC_REQUIRES(...)
#define MC_ENSURES(...)
#define MC_ASSIGNS(...)
#define MC_FREES(...)
#define MC_INVARIANT(...)
#define MC_DECREASES(...)
#endif

#endif
