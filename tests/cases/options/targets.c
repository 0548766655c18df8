// mc --target x86_64-linux-gnu -DLAYOUT=8,16,4,16,1,2 => TRUE
// mc --target i686-linux-gnu -DLAYOUT=4,12,4,12,1,2 => TRUE
// mc --target aarch64-linux-gnu -DLAYOUT=8,16,4,16,0,4 => TRUE
// mc --target arm-none-eabi -DLAYOUT=4,16,1,8,0,4 => TRUE
// mc --target riscv32-unknown-elf -DLAYOUT=4,16,4,16,0,2 => TRUE
// mc --target riscv64-linux-gnu -DLAYOUT=8,16,4,16,0,2 => TRUE
// mc --target avr => error
void reach_error(void);
struct stamp { int id; long long time; };
struct gap { char first; int : 3; };
enum colour { RED, GREEN };
int main(void) {
  int wanted[] = {LAYOUT};
  int found[] = {sizeof(long), sizeof(struct stamp), sizeof(enum colour), sizeof(long double), (char)200 < 0, sizeof(struct gap)};
  for (int i = 0; i < 6; i++)
    if (found[i] != wanted[i]) reach_error();
}
