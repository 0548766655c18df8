// mc => TRUE
// mc -DCASE=1 => UNKNOWN (unsupported: the section `.init_array` at sections.c:13)
// mc -DCASE=2 => UNKNOWN (unsupported: the section `.fini_array.00101`
// mc -DCASE=3 => UNKNOWN (unsupported: assembly that uses `.ctors`
// mc --entry read_only => UNKNOWN (unsupported: the section `.rodata`
// mc --entry kept => UNKNOWN (unsupported: the section `.noinit`
// mc --entry bounds => UNKNOWN (unsupported: `__start_hooks`, which the linker defines
#include <assert.h>

static int ready;
__attribute__((section(".init.text"))) void set_up(void) { ready = 1; }
#if CASE == 1
__attribute__((section(".init_array"), used)) static void (*entry)(void) = set_up;
#elif CASE == 2
void never_called(void) { static void (*entry)(void) __attribute__((section(".fini_array.00101"), used)) = set_up; }
#elif CASE == 3
__asm__(".pushsection .ctors\n.quad set_up\n.popsection");
#endif
__attribute__((section("hooks"))) void (*hook)(void) = set_up;

static int order;
__attribute__((constructor)) static void second(void), first(void);
static void first(void) { order = 10 * order + 1; }
static void second(void) { order = 10 * order + 2; }

int main(void) {
    assert(!ready && order == 12);
    hook();
    assert(ready);
}

int fixed __attribute__((section(".rodata"))) = 1, resets __attribute__((section(".noinit")));
extern void (*__start_hooks)(void);
void read_only(void) { fixed = 2; }
int kept(void) { return resets; }
void bounds(void) { __start_hooks(); }
