// mc --property other_entry.prp => FALSE(unreach-call)
//   panic() is called
// mc --property other_entry.prp --entry main => TRUE
void panic(void);
void start(void) { panic(); }
int main(void) {}
