// Once it has warmed up, the heater must be off above 30 degrees. Its limit is off by one.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

int heater;

int clamp(int reading) {
  if (reading < 0) return 0;
  return reading > 40 ? 40 : reading;
}

int main(void) {
  int room = __VERIFIER_nondet_int();
  int polls = 0;
  for (int minute = 0; minute < 7; minute++) {
    int temperature = clamp(room + minute);
    polls++;
    heater = temperature <= 31;
    if (minute == 6 && heater && temperature > 30)
      reach_error();
  }
  return polls;
}
