// mc => error
//   invalid.c:4:
//   return undeclared;
int main(void) { return undeclared; }
