// mc definitions.c --entry replaced => TRUE
int level, by_pragma = 2, table[4];
const int limit = 3;
int late(void) { return 1; }
extern inline int twice(int x) { return 2 * x; }
int differs(void) { return 2; }
