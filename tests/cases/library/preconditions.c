// mc => TRUE
// mc --algo bmc => TRUE
// mc -DCALL=memcpy(text,text,2) => FALSE(valid-call)
// mc -DCALL=memcpy(text+1,text,2) => FALSE(valid-call)
// mc -DCALL=memcpy(text+1,text,2) --property valid-memsafety => TRUE
// mc -DCALL=memcpy(text+1,text,8) => FALSE(valid-deref)
// mc -DCALL=memcpy(text,null,0) => FALSE(valid-call)
// mc -DCALL=memcpy(text,null,1) => FALSE(valid-deref)
// mc -DCALL=memset(null,0,0) => FALSE(valid-call)
// mc -DCALL=memcmp(text,null,0) => FALSE(valid-call)
// mc -DCALL=memcmp(text+2,text+3,-1) => FALSE(valid-deref)
// mc -DCALL=strcpy(text,text+1) => FALSE(valid-call)
// mc -DCALL=strncpy(text,text+2,3) => FALSE(valid-call)
// mc -DCALL=strncat(text,text+2,2) => FALSE(valid-call)
// mc -DCALL=strncmp(null,text,0) => FALSE(valid-call)
// mc -DCALL=isalpha(negative) => FALSE(valid-call)
// mc -DCALL=(isalpha)(256) => FALSE(valid-call)
// mc -DCALL=toupper(negative) => FALSE(valid-call)
// mc -DCALL=toupper(negative) -D__OPTIMIZE__ => FALSE(valid-call)
// mc -DCALL=aligned_alloc(16,20) => FALSE(valid-call)
// mc -DCALL=free(aligned_alloc(16,32)) => TRUE
// mc -DCALL=abs(INT_MIN) => FALSE(no-overflow)
// mc -DCALL=atoi(huge) => FALSE(valid-call)
// mc -DCALL=__builtin_ctzll(0) => FALSE(undefined-behaviour)
// mc -DCALL=lround(1e30) => TRUE
// mc -D__OPTIMIZE__ => TRUE
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char text[8] = "abc", other[8], *null = 0, negative = -2, *huge = "3000000000";
#ifdef CALL
    CALL;
#else
    memcpy(text + 4, text, 4);
    memcpy(text, text, 0);
    memmove(text + 1, text, 2);
    strcpy(text, text + 4);
    strncat(strcpy(other, text), other, 2);
    int letter = 'a';
    assert(strcmp(other, "abcab") == 0 && !isalpha((unsigned char)negative) && !isspace(-1) && toupper(letter) == 'A');
#endif
}
