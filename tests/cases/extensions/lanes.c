// mc => TRUE
// mc --entry overflows => FALSE(no-overflow)
// Each assertion holds under gcc too.
#include <assert.h>
#include <complex.h>

typedef int ints __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));

static double complex unit = 1.0 + 2.0 * I;
static struct { int tag; float complex value; } boxed = {1, 3.0f};

static double complex square(double complex z) { return z * z; }

int main(void) {
  double complex z = square(unit);
  assert(creal(z) == -3 && cimag(z) == 4 && conj(z) == -3 - 4 * I && z);
  z /= 2, __imag__ z += 1;
  assert(z == CMPLX(-1.5, 3) && (int)z == -1 && boxed.value == 3 && sizeof z == 16);
  ints a = {1, 2, 3}, b = a * a + 1;
  b[3] <<= 4, a -= b;
  assert(b[2] == 10 && b[3] == 16 && (a < -2)[0] == 0 && (a < -2)[1] == -1 && (-a)[3] == 16);
  assert(((bytes)b + 255)[4] == 4 && _Alignof(ints) == 16);
}

void overflows(int x) {
  ints a = {0, x};
  a + a;
}
