"""Random integer types, constants and expressions. Under gcc -fwrapv none of them is undefined."""

from random import Random

# Each with the bits that it has in both data models.
INTEGERS = {
    "_Bool": 1,
    "char": 8,
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "unsigned short": 16,
    "int": 32,
    "unsigned": 32,
    "long": 32,
    "unsigned long": 32,
    "long long": 64,
    "unsigned long long": 64,
}
FLOATS = ["float", "double", "long double"]
CHARACTERS = ["'a'", r"'\377'", r"'\x80'", r"'\e'", "'ab'", r"L'\xffff'", r"u'\xffff'", r"'\0'"]
TOTAL_OPERATORS = ["+", "-", "*", "&", "|", "^"]


def integer_type(random: Random) -> str:
    return random.choice(list(INTEGERS))


def constant(random: Random) -> str:
    if random.random() < 0.1:
        return random.choice(CHARACTERS)
    edge = 1 << random.choice([0, 1, 3, 7, 8, 15, 16, 31, 32, 63])
    value = random.choice([edge - 1, edge, edge + 1, random.randrange(2 * edge)])
    spelling = random.choice([hex(value), f"0{value:o}", bin(value), str(value % 2**63)])
    return f"({random.choice(['', '', '-'])}{spelling}{random.choice(['', '', 'u', 'l', 'UL', 'll', 'ull'])})"


def operation(random: Random, right: str) -> tuple[str, str]:
    """An operator, and the right operand made safe for it."""
    return random.choice(
        [
            *[(random.choice(TOTAL_OPERATORS), right)] * 3,
            (random.choice("/%"), random.choice([f"(({right} & 63) + 1)", f"(-2 - ({right} & 7))"])),
            (random.choice(["<<", ">>"]), f"({right} & 31)"),
        ]
    )


def expression(random: Random, leaves: list[str], depth: int = 2) -> str:
    if depth == 0 or random.random() < 0.15:
        return random.choice(leaves) if leaves and random.random() < 0.75 else constant(random)

    def operand() -> str:
        return expression(random, leaves, depth - 1)

    match random.randrange(10):
        case 0:
            return f"({random.choice('-~!+')}{operand()})"
        case 1:
            return f"(({integer_type(random)}){operand()})"
        case 2:
            return f"({operand()} ? {random.choice(['', operand()])} : {operand()})"
        case 3 | 4:
            return f"({operand()} {random.choice(['<', '<=', '>', '>=', '==', '!=', '&&', '||'])} {operand()})"
        case _:
            operator, right = operation(random, operand())
            return f"({operand()} {operator} {right})"


def update(random: Random, target: str, others: list[str]) -> str:
    """An assignment of some kind. Nothing in `others` may be the target."""
    value = expression(random, others, 1)
    operator, right = operation(random, value)
    step = random.choice(["++", "--"])
    return random.choice([f"{target} = {value}", f"{target} {operator}= {right}", step + target, target + step])
