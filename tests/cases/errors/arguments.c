// mc missing.c => error
//   missing.c
// mc --entry absent => error
//   absent
// mc --property no-such-thing => error
//   help: give a .prp file, or a list of
// mc --property malformed.prp => error
//   malformed.prp:1:22: error: malformed property: expected `LTL`
// mc --timeout -1 => error
// mc --memory-limit lots => error
// mc --threads 0 => error
// mc task.yml => error
//   must be the only file
int main(void) {}
