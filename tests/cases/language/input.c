// mc --entry checked --property all => TRUE
//   files and standard input hold any bytes
// mc --entry unchecked => FALSE(assertion)
// mc --entry overrun --property all => FALSE(valid-deref)
// mc --entry environment --property all => FALSE(valid-deref)
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void checked(void) {
    short number = 1;
    char word[3] = "", line[3];
    int count = scanf("%hd %2s", &number, word);
    assert(count <= 2 && (count >= 1 || number == 1) && word[2] == 0);
    if (fgets(line, sizeof line, stdin))
        assert(line[0] != '\n' || line[1] == 0);
}

void unchecked(void) {
    int number = 0;
    scanf("%d", &number);
    assert(number != 7);
}

void overrun(void) {
    char word[3];
    scanf("%s", word);
}

int environment(void) { return *getenv("HOME"); }
