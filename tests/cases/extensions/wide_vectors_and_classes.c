// mc => TRUE
// mc --entry any_mask => TRUE
// mc --entry depends_on_avx => UNKNOWN (unsupported: a vector type of more than 16 bytes
// mc --entry alias => TRUE
#include <assert.h>
typedef int Four __attribute__((vector_size(16)));
typedef int Eight __attribute__((vector_size(32)));
struct Holder { char tag; Eight lanes; };

int main(void) {
    Four low = {10, 11, 12, 13}, high = {20, 21, 22, 23};
    Four one = __builtin_shuffle(low, (Four){3, 4, -1, 1}), two = __builtin_shuffle(low, high, (Four){7, 4, 8, 1});
    assert(one[0] == 13 && one[1] == 10 && one[2] == 13 && one[3] == 11);
    assert(two[0] == 23 && two[1] == 20 && two[2] == 10 && two[3] == 11);

    Eight wide = (Eight){1, 2, 3, 4, 5, 6, 7, 8} * 2;
    assert(wide[7] == 16 && sizeof(struct Holder) == 64 && __alignof__(Eight) == 32);

    struct Holder holder;
    union { int number; } either;
    assert(__builtin_classify_type((_Bool)1) == 1 && __builtin_classify_type("") == 5);
    assert(__builtin_classify_type(1.f) == 8 && __builtin_classify_type(1i) == 9);
    assert(__builtin_classify_type(holder) == 12 && __builtin_classify_type(either) == 13);
}

void any_mask(int index) {
    Four picked = __builtin_shuffle((Four){0, 1, 2, 3}, (Four){index});
    assert(picked[0] == (index & 3));
}

int depends_on_avx(void) { return _Alignof(Eight); }

int counter = 1;
extern int other_name __attribute__((alias("counter")));
void alias(void) {
    other_name++;
    assert(counter == 2);
}
