// mc -DCALL=__CPROVER_assume(x<5) => TRUE
// mc -DCALL=klee_assume(x<5) => TRUE
// mc -DCALL=__ESBMC_assert(x<5,0),x=0 => FALSE
// mc -DCALL=x==5?_wassert(0,0,0):0,x=0 => FALSE(assertion)
// mc -DCALL=__CPROVER_set_field(&x,0,0) => UNKNOWN (unsupported: a call of the library function `__CPROVER_set_field`
// mc -DCALL=klee_make_symbolic(&x,4,0) => UNKNOWN (unsupported: a call of the library function `klee_make_symbolic`
// mc -DCALL=x=1,nondet_other(&x) => TRUE
//   not: has no body
int nondet_int(void), nondet_other(int *);

int main(void) {
    int x = nondet_int();
    CALL;
    return x + 2147483640;
}
