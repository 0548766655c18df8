// The heater must never be on while the room is too warm. A sudden rise is missed.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

int heater;

int clamp(int reading) {
  if (reading < 0) return 0;
  return reading > 40 ? 40 : reading;
}

int main(void) {
  int previous = 15, polls = 0;
  for (int minute = 0; minute < 8; minute++) {
    int reading = __VERIFIER_nondet_int();
    int temperature = clamp(reading);
    polls++;
    if (minute >= 6 && previous < 18)
      heater = 1;
    else
      heater = 0;
    if (heater && temperature > 30)
      reach_error();
    previous = temperature;
  }
  return polls;
}
