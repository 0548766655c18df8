// mc -DCODE=u+1 => TRUE
// mc -DCODE=u+1 --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=u-1 --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=u*2 --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=u++ --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=-u --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=u/2*2+u%2 --property unsigned-overflow => TRUE
// mc -DCODE=u&&u-1 --property unsigned-overflow => TRUE
// mc -DCODE=waived(u) --property unsigned-overflow => TRUE
//   unsigned-overflow is waived at
// mc -DCODE=__builtin_add_overflow(u,i,&u) --property unsigned-overflow,lossy-conversion => TRUE
// mc -DCODE=__builtin_add_overflow(u+1,i,&u) --property unsigned-overflow => FALSE(unsigned-overflow)
// mc -DCODE=u=i --property lossy-conversion => FALSE(lossy-conversion)
// mc -DCODE=i=u --property lossy-conversion => FALSE(lossy-conversion)
// mc -DCODE=(char)i --property lossy-conversion => FALSE(lossy-conversion)
// mc -DCODE=i<0||u==i --property lossy-conversion => TRUE
// mc -DCODE=(long)u+(_Bool)i+text[u%2UL] --property lossy-conversion => TRUE
// mc -DCODE=i<0&&i>-3&&(text+2)[i]+*(text+2-1) --property lossy-conversion,unsigned-overflow => TRUE
// mc -DCODE=f*2 --property float-overflow => FALSE(float-overflow)
//   an infinity of finite floats
// mc -DCODE=f-f --property float-overflow => FALSE(float-overflow)
//   a NaN of numbers
// mc -DCODE=f/2 --property float-overflow => TRUE
#include <mc.h>

unsigned waived(unsigned u) {
#pragma CPROVER check push
#pragma CPROVER check disable "unsigned-overflow"
    return u + 1;
#pragma CPROVER check pop
}

int main(void) {
    unsigned u = __VERIFIER_nondet_uint();
    int i = __VERIFIER_nondet_int();
    float f = __VERIFIER_nondet_float();
    const char text[] = "ab";
    CODE;
}
