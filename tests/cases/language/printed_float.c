// mc --property all -DROOM=16 => TRUE
// mc --algo bmc --property all -DROOM=8 => UNKNOWN (unsupported: the exact result of
//   printed_float.c:8
#include <stdio.h>

int main(void) {
    char text[ROOM];
    sprintf(text, "%g", 0.5);
}
