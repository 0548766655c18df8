"""Random structs, unions and arrays, and initialisers for them."""

from dataclasses import dataclass, field
from random import Random

from .values import INTEGERS, constant, integer_type


@dataclass
class Shape:
    """A type. `members` are (designator, shape): `.name`, `[index]`, or nothing for an anonymous one."""

    name: str
    suffix: str = ""
    members: list[tuple[str, "Shape"]] = field(default_factory=list)
    is_union: bool = False
    is_bit_field: bool = False

    def paths(self) -> list[tuple[str, "Shape"]]:
        """Every named part."""
        found = []
        for step, member in self.members:
            found += [(step, member)] * bool(step) + [(step + rest, part) for rest, part in member.paths()]
        return found

    def scalars(self) -> list[str]:
        return [path for path, part in self.paths() if not part.members]


def record(random: Random, tag: str, earlier: list[Shape], allow_union: bool) -> tuple[str, Shape]:
    """The definition and its shape. A union holds no _Bool, which other members could make invalid."""
    is_union = allow_union and random.random() < 0.3
    shape = Shape(f"{'union' if is_union else 'struct'} {tag}", is_union=is_union)
    lines = []
    for index in range(random.randint(1, 5)):
        name = f"{tag}_{index}"
        member = Shape(random.choice([ty for ty in INTEGERS if not (allow_union and ty == "_Bool")]))
        attribute = random.choice([""] * 10 + ["packed", "aligned(2)", "aligned(8)", "packed, aligned(2)"])
        attribute = attribute and f" __attribute__(({attribute}))"
        kind = random.randrange(10)
        if kind < 4:
            member = Shape(member.name, f" : {random.randint(1, INTEGERS[member.name])}", is_bit_field=True)
        elif kind < 6 and earlier:
            member = random.choice(earlier)
        elif kind == 6:
            inner = Shape(member.name)
            shape.members.append(("", Shape("", members=[(f".{name}a", inner), (f".{name}b", inner)])))
            lines.append(f"struct {{ {inner.name} {name}a, {name}b; }};")
            continue
        if not member.is_bit_field and random.random() < 0.25:
            length = random.randint(1, 3)
            member = Shape(member.name, f"[{length}]", [(f"[{at}]", member) for at in range(length)])
        shape.members.append((f".{name}", member))
        lines.append(f"{member.name} {name}{member.suffix}{attribute};")
        if random.random() < 0.15:
            padding = integer_type(random)
            lines.append(f"{padding} : {random.choice([0, random.randint(1, INTEGERS[padding])])};")
    attribute = random.choice([""] * 4 + ["__attribute__((packed))", "__attribute__((aligned(16)))"])
    keyword, body = shape.name.split()[0], " ".join(lines)
    text = random.choice([f"{keyword} {attribute} {tag} {{ {body} }};", f"{shape.name} {{ {body} }} {attribute};"])
    if random.random() < 0.2:
        text = f"#pragma pack(push, {random.choice([1, 2, 4, 8])})\n{text}\n#pragma pack(pop)"
    return text, shape


def initializer(random: Random, shape: Shape) -> str:
    if not shape.members:
        return constant(random)
    style = random.randrange(3)
    if style == 0:
        members = shape.members[: 1 if shape.is_union else random.randint(1, len(shape.members))]
        items = [initializer(random, member) for _, member in members]
    elif style == 1:
        items = [constant(random) for _ in range(random.randint(1, len(shape.scalars())))]
    else:
        items = []
        for path, part in random.choices(shape.paths(), k=random.randint(1, 4)):
            items.append(f"{path} = {initializer(random, part)}")
            items += [constant(random)] * (random.random() < 0.3)
    return "{ " + ", ".join(items) + " }"
