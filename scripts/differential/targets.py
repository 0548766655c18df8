"""How a program is built and run for each target, and how mc is told of it."""

import re
import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    compiler: tuple[str, ...]
    options: tuple[str, ...]
    emulator: tuple[str, ...] = ()
    has_library: bool = True

    def left_out(self) -> set[str]:
        """The kinds of corner program that cannot be compared. gcc's order of evaluation differs between processors."""
        return ({"order"} if self.emulator else set()) | (set() if self.has_library else {"floats", "library"})

    def adapt(self, program: str) -> str:
        """mc does not model the 128-bit `long double` of Arm and RISC-V."""
        if not self.emulator:
            return program
        program = re.sub(r"\b(fabs|floor|ceil|trunc|round|rint)l\(", r"\1(", program)
        return program.replace("long double", "double").replace("1e-3L", "1e-3")


def linux(processor: str) -> Target:
    triple = f"{processor}-linux-gnu"
    return Target((f"{triple}-gcc", "-static", "-ffp-contract=off"), ("--target", triple), (f"qemu-{processor}",))


def bare(triple: str, emulator: str, *compiler: str) -> Target:
    compiler += ("-ffreestanding", "-iquote", "/usr/include")
    options = ("--target", triple, "--cpp", shlex.join([*compiler, "-E"]))
    return Target(
        (*compiler, "-nostdlib", "-static", "-ffunction-sections", "-Wl,--gc-sections"),
        options,
        (emulator,),
        has_library=False,
    )


TARGETS = {
    "LP64": Target(("gcc",), ("--data-model", "LP64")),
    "ILP32": Target(("gcc", "-m32", "-msse2", "-mfpmath=sse"), ("--data-model", "ILP32")),
    "aarch64": linux("aarch64"),
    "riscv64": linux("riscv64"),
    "arm": bare("arm-none-eabi", "qemu-arm", "arm-none-eabi-gcc"),
    "riscv32": bare(
        "riscv32-unknown-elf", "qemu-riscv32", "riscv64-unknown-elf-gcc", "-march=rv32imac", "-mabi=ilp32", "-mno-relax"
    ),
}
