// mc -DWAY=0 => TRUE
// mc -DWAY=1 => FALSE(valid-deref)
// mc -DWAY=2 => FALSE(valid-deref)
// mc -DWAY=3 => FALSE(assertion)
// mc -DWAY=4 => FALSE(assertion)
// mc -DWAY=6 => FALSE(valid-deref)
// mc -DWAY=5 => FALSE(valid-deref)
#include <assert.h>
#include <string.h>

static char *second(char **words) { return words[1]; }

int main(int argc, char **argv) {
    char **stored[] = { 0 }, name[4];
    switch (WAY) {
    case 0:
        if (argc > 2) {
            char *last = argv[2];
            assert(last && second(argv + 1) == last && second(argv) && argv[0] != last && !argv[argc]);
        }
        break;
    case 1: return *argv[1];
    case 2: return argv[2] != 0;
    case 3: assert(argc < 4 || *argv[3] == *argv[2]); break;
    case 4: stored[0] = argv, assert(argc < 2 || *stored[0][1] != '-'); break;
    case 5: strcpy(name, argv[0]); break;
    case 6: return argv[0] = 0, *argv[0];
    }
}
