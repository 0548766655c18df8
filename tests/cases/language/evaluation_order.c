// mc --property unreach-call => TRUE
// mc => FALSE(unreach-call)
// Each result is that of gcc without optimisation, which only the competition's rules take for granted.
void reach_error(void);
#define assert(condition) ((condition) ? (void)0 : reach_error())

static int g, table[2];
static char c;
static int next(void) { return ++c, ++g; }
static char next_char(void) { return next(); }
static int join(int high, int low) { return 10 * high + low; }

int main(void) {
    assert(join(next(), next()) == 21);
    assert(g - next() == -1 && g + next() == 8);
    assert(c == next_char() && c + next_char() == 11);
    table[next() & 1] = g;
    table[next() & 1] = g + 1;
    assert(table[1] == 7 && table[0] == 8);
}
