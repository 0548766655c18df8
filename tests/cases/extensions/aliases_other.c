// mc aliases.c --entry across_files => TRUE
void timer_handler(void) {}
int hook(void) { return 1; }
static int seven(void) { return 7; }
int overridden(void) __attribute__((alias("seven")));
int eight(void) __asm__("exported");
int eight(void) { return 8; }
