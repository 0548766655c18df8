// mc => FALSE
// Without <stdlib.h>, gcc cuts the result to an `int`.
int main(void) { char *path = getenv("PATH"); return path && *path == 1; }
