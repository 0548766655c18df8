// mc => error
//   `overflow` is no label
int main(void) { return 0; } // mc: skip overflow
