/* The functions with which a harness gives mc its inputs and assumptions. */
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

#endif
