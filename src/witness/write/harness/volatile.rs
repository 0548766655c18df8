//! Gives volatile reads the values that they had in the run.
//!
//! Under `-fsanitize=thread`, gcc calls a function before each access. The harness has these in place of the sanitizer.

use itertools::Itertools;

use super::table;
use crate::kernel::exec::Value;

/// For the program's files alone, so that the sanitizer's library is not linked.
pub(super) const FLAGS: &str =
    " -fsanitize=thread --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0";

/// A local variable does not change by itself. A device's page is mapped when it is first touched.
pub(super) fn hooks(reads: &[Option<Value>]) -> String {
    let values = table(reads.iter().map(|read| format!("{:#x},", read.map_or(0, |value| value.bits as u64))));
    let hooks = [1, 2, 4, 8, 16].map(|size| {
        format!(
            "void __tsan_read{size}() {{}} void __tsan_write{size}() {{}}
void __tsan_volatile_read{size}(char *at) {{ mc_volatile(at, {}); }} void __tsan_volatile_write{size}(char *at) {{ mc_volatile(at, 0); }}\n",
            size.min(8)
        )
    });
    format!(
        "extern void *mc_map(void *, __SIZE_TYPE__, int, int, int, long) __asm__(\"mmap\");
static void mc_volatile(char *at, int size) {{
  static const unsigned long long values[] = {{
{values}  }};
  static unsigned long next;
  if ((__SIZE_TYPE__) (at - (char *) &size) < 1 << 23) return;
  mc_map((void *) ((__SIZE_TYPE__) at & -4096UL), 4096, 3, 0x100022, -1, 0);
  if (size && next < sizeof values / sizeof *values) __builtin_memcpy(at, &values[next++], size);
}}
void __tsan_init() {{}} void __tsan_read_range() {{}} void __tsan_write_range() {{}}
{}",
        hooks.iter().join("")
    )
}
