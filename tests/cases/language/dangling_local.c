// mc --property valid-memsafety => FALSE(valid-deref)
//   dangling_local.c:10
int main(void) {
    int *p;
    for (;;) {
        int local = 1;
        p = &local;
        break;
    }
    return *p;
}
