// mc --entry locals --algo each => TRUE
// mc --entry locals -DTOTAL=13 => FALSE(assertion)
// mc --entry siblings => TRUE
// mc --entry each_call_has_its_own => TRUE
// mc --entry as_a_callback => TRUE
// mc --entry callback_twice => UNKNOWN (unsupported: the address of a nested function in a second call
// mc --entry after_the_return => FALSE(valid-deref)
// mc --entry jumps_out -DJUMPS => TRUE
// mc --entry variable_array => FALSE(valid-deref)
// mc --entry variable_array -DLAST=1 => TRUE
// mc --entry unset => FALSE(initialised)
#include <assert.h>
#ifndef TOTAL
#define TOTAL 12
#endif
#ifndef LAST
#define LAST 0
#endif

void locals(void) {
    int total = 0;
    void add(int amount) { total += amount; }
    add(5);
    add(7);
    assert(total == TOTAL);
}

void siblings(void) {
    int x = 1;
    int outer_x(void) { return x; }
    int shadows(int x) {
        int inner(void) { return 10 * x + outer_x(); }
        return inner();
    }
    assert(shadows(4) == 41);
}

static int sum(int n) {
    int own(void) { return n; }
    int rest = n ? sum(n - 1) : 0;
    return rest + own();
}
void each_call_has_its_own(void) { assert(sum(3) == 6); }

static int apply(int (*function)(int), int value) { return function(function(value)); }
static int scaled(int factor) {
    int times(int value) { return factor * value; }
    int first = apply(times, 1);
    return first + apply(times, 2);
}
void as_a_callback(void) { assert(scaled(3) == 27); }
void callback_twice(void) { scaled(3), scaled(4); }

static int (*escaping(void))(void) {
    int value = 1;
    int get(void) { return value; }
    return get;
}
int after_the_return(void) { return escaping()(); }

#ifdef JUMPS
static int position(int wanted) {
    __label__ found;
    int at = 0;
    void search(void) {
        if (at == wanted)
            goto found;
        if (++at < 4)
            search();
    }
    search();
    return -1;
found:
    return at;
}
void jumps_out(void) { assert(position(2) == 2 && position(7) == -1); }
#endif

int variable_array(unsigned char n) {
    int cells[n + 1];
    void set(void) { cells[sizeof cells / sizeof *cells - LAST] = 1; }
    set();
    return cells[n];
}

int unset(void) {
    int value;
    int get(void) { return value ? 1 : 2; }
    return get();
}
