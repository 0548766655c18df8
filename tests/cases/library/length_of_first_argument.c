// mc --algo k-induction => TRUE
int main(int argc, char **argv) {
  if (argc < 2) return 1;
  const char *p = argv[1];
  while (*p) p++;
  return p == argv[1];
}
