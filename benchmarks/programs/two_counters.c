// The example on which IMPACT and trace abstraction were compared. It is safe if no counter overflows.
void reach_error(void);
int __VERIFIER_nondet_int(void);

int main(void) {
  int x = 0, y = 0;
  while (__VERIFIER_nondet_int()) {
    if (__VERIFIER_nondet_int()) x++;
    else y++;
  }
  if (__VERIFIER_nondet_int()) {
    if (x == -1) reach_error();
  } else {
    if (y == -1) reach_error();
  }
}
