// mc --property no-overflow => FALSE(no-overflow)
//   unused_overflow.c:6
static int folded = 2147483647 + 1;
int main(void) {
    0 && 2147483647 + 1, sizeof(2147483647 + 1), folded;
    (void)(2147483647 + 1);
}
