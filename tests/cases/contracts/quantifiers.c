// mc -DCLAIM=ALL(int,0<=k&&k<4,a[k]>0) => TRUE
// mc -DCLAIM=ALL(int,0<=k&&k<4,a[k]>1) => FALSE(assertion)
// mc -DCLAIM=ALL(int,0<=k&&k<=4,a[k]>0) => FALSE(valid-deref)
// mc -DCLAIM=!ALL(int,k>=0&&4>k,a[k]>1) => TRUE
// mc -DCLAIM=!ALL(int,0<k&&k<4,a[k]>1) => FALSE(assertion)
// mc -DCLAIM=SOME(unsigned,k<4&&a[k]==4) => TRUE
// mc -DCLAIM=SOME(unsigned,k<3&&a[k]==4) => FALSE(assertion)
// mc -DCLAIM=!SOME(_Bool,k<=1&&a[k]==4) => TRUE
// mc -DCLAIM=!SOME(int,k<0&&k==-5) => UNKNOWN
// mc -DCLAIM=!SOME(int,k*k==49) => FALSE
// mc -DCLAIM=(ALL(int,0<=k&&k<2,k==0)||ALL(int,0<=k&&k<2,k==1)) => FALSE(assertion)
// mc -DCLAIM=(b[0]==0&&b[2]==2) => TRUE
// mc -DCLAIM=b[3]==3 => FALSE(assertion)
// mc -DCLAIM=(0==>0==>0) => TRUE
// mc -DCLAIM=(1||0==>0) => FALSE(assertion)
#define ALL(type, guard, body) __CPROVER_forall { type k; (guard) ==> body }
#define SOME(type, body) __CPROVER_exists { type k; body }
int nondet_int(void);

int main(void) {
    int a[4] = {1, 2, 3, 4}, b[4] = {nondet_int(), nondet_int(), nondet_int(), nondet_int()};
    __CPROVER_assume(ALL(int, 0 <= k && k < 3, b[k] == k));
    __CPROVER_assert(CLAIM, "the claim");
}
