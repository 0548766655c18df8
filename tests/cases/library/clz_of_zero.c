// mc => FALSE(undefined-behaviour)
unsigned nondet_uint(void);
int main(void) { return __builtin_clz(nondet_uint()); }
