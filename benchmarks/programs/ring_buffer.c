// A ring buffer stays within its array, whatever the order of operations.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

enum { CAPACITY = 16 };
static int slots[CAPACITY];
static unsigned head, count;

static void push(int value) {
  if (count < CAPACITY)
    slots[(head + count++) % CAPACITY] = value;
}

static int pop(void) {
  if (count == 0)
    return -1;
  int value = slots[head];
  head = (head + 1) % CAPACITY;
  count--;
  return value;
}

int main(void) {
  while (__VERIFIER_nondet_int()) {
    if (__VERIFIER_nondet_int())
      push(__VERIFIER_nondet_int());
    else
      pop();
    if (count > CAPACITY)
      reach_error();
  }
  return 0;
}
