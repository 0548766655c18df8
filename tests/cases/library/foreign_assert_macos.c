// mc => FALSE(assertion)
/* What assert(1 + 1 == 3) is in a .i file from macOS. */
void __assert_rtn(const char *, const char *, int, const char *) __attribute__((__noreturn__));
int main(void) { !(1 + 1 == 3) ? __assert_rtn(__func__, "a.c", 3, "1 + 1 == 3") : (void)0; }
