// mc => TRUE
// mc --data-model ILP32 => TRUE
#include <assert.h>
#include <string.h>

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; union { short s; int i; }; };
struct tail { int n; short rest[]; };

static const int seven = 7;
static int numbers[] = { [2] = seven, seven + 1, [0 ... 1] = 1 };
static int *middle = &numbers[2], **indirect = &middle;
static struct shape elided = { "abcd", 1, 2, 3, .i = -1, .s = 5, .name[1] = 'X' };
static struct point literal = (struct point){ .y = 4 }, *pointed = &(struct point){ 5, 6 };
static struct tail tail = { 2, { 3, 4 } };
static char words[][4] = { { "ab" }, "c" };
static long offset = (long)&((struct point *)0)->y;
int tentative[3], tentative[];

int main(void) {
    assert(sizeof numbers == 4 * sizeof(int) && numbers[1] == 1 && **indirect == 7 && middle[1] == 8);
    assert(!memcmp(elided.name, "aXcd", 4) && elided.corners[1].x == 3 && elided.corners[1].y == 0 && elided.i == 5);
    assert(literal.y == 4 && pointed->y == 6 && tail.rest[1] == 4 && sizeof words == 8 && offset == 4);
    assert(sizeof tentative == 3 * sizeof(int) && sizeof L"ab" == 12 && u"\u00e9"[0] == 0xe9 && sizeof "\u00e9" == 3);
    for (int round = 0; round < 2; round++) {
        int *fresh = (int[2]){ round };
        assert(fresh[1]++ == 0);
    }
    struct point p = { 1, 2 }, copies[2] = { p, { .y = p.x } };
    p = (struct point){ p.y, p.x };
    assert(p.x == 2 && p.y == 1 && copies[0].y == 2 && copies[1].y == 1);
    struct node { struct node *next; int value; } last = { 0, 9 }, first = { &last, 1 }, self = { &self };
    first = *first.next;
    assert(first.value == 9 && !first.next && self.next == &self);
}
