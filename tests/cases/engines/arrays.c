// Arrays of any size need invariants about every cell.
// mc --entry copy => TRUE
// mc --entry copy --algo impact => TRUE
// mc --entry greatest => TRUE
// mc --entry ascending => TRUE
// mc --entry almost_ascending => FALSE(assertion)
// mc --entry matrix => TRUE
#include <assert.h>
#include <mc.h>

void copy(int size) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int from[size], to[size];
  for (int i = 0; i < size; i++) from[i] = 42;
  for (int i = 0; i < size; i++) to[i] = from[i];
  for (int i = 0; i < size; i++) assert(to[i] == 42);
}

void greatest(int size) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int cells[size], most = 0;
  for (int i = 0; i < size; i++) cells[i] = __VERIFIER_nondet_int();
  for (int i = 0; i < size; i++)
    if (cells[i] > most) most = cells[i];
  for (int i = 0; i < size; i++) assert(cells[i] <= most);
}

void ascending(int size, int i, int j) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int cells[size];
  for (int k = 0; k < size; k++) cells[k] = 2 * k;
  if (0 <= i && i < j && j < size) assert(cells[i] < cells[j]);
}

void almost_ascending(int size, int i, int j) {
  __VERIFIER_assume(size > 0 && size < 1000000);
  int cells[size];
  for (int k = 0; k < size; k++) cells[k] = k == 7 ? 12 : 2 * k;
  if (0 <= i && i < j && j < size) assert(cells[i] < cells[j]);
}

int grid[1000][1000];

void matrix(int rows, int columns) {
  __VERIFIER_assume(rows > 0 && rows <= 1000 && columns > 0 && columns <= 1000);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) grid[i][j] = i + j;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) assert(grid[i][j] == i + j);
}
