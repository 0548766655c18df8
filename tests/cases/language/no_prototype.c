// mc => FALSE(valid-call)
// mc --property unreach-call --algo bmc => UNKNOWN (unsupported: a call through a pointer of another type
void reach_error(void);
static void fail(int code) { reach_error(); }

int main(void) {
    void (*handler)() = fail;
    handler(1, 2);
}
