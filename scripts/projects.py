"""Run `mc check` on six libraries as Debian has them, and then on bugs that are planted in them.

    python3 scripts/projects.py --mc target/release/mc
    python3 scripts/projects.py --only zlib --bugs 0 --verbose

Each bug is one edit of one line. The seed draws the libraries' lines and the kinds of edit, whatever the verdicts are,
or with `--among proved` only in functions that are TRUE.
A bug counts as noticed if the function that holds it gets a worse verdict: TRUE is best, and FALSE is worst.
The sources and the results are kept under --cache.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from source_packages import upstream_archive

VERDICTS = ("TRUE", "CONDITIONAL", "FALSE", "UNKNOWN")
BADNESS = {"TRUE": 0, "UNKNOWN": 1, "CONDITIONAL": 1, "FALSE": 2}
# lwIP leaves these two headers to whoever ports it.
LWIP_PORT = {
    "port/arch/cc.h": "",
    "port/lwipopts.h": "#define NO_SYS 1\n#define LWIP_SOCKET 0\n#define LWIP_NETCONN 0\n"
    "#define SYS_LIGHTWEIGHT_PROT 0\n#define MEM_ALIGNMENT 8\n",
}


@dataclass(frozen=True)
class Library:
    package: str
    patterns: tuple[str, ...]
    flags: tuple[str, ...] = ()


LIBRARIES = (
    Library("cjson", ("cJSON.c",)),
    Library("http-parser", ("http_parser.c",)),
    Library("nanopb", ("pb_*.c",)),
    Library("lz4", ("lib/lz4.c",)),
    Library("zlib", ("*.c",), ("-DHAVE_UNISTD_H",)),
    Library("lwip", ("src/core/*.c", "src/core/ipv4/*.c", "src/netif/ethernet.c"), ("-Isrc/include", "-Iport")),
)

# Each kind of edit, as a pattern and its replacement.
EDITS = {
    "null test reversed": (r"(\bif \(+[\w>.-]+ )== (Z_NULL|NULL)\b", r"\1!= \2"),
    "null guard reversed": (r"(\bif \(+[\w>.-]+ )!= (Z_NULL|NULL)\b", r"\1== \2"),
    "loop goes one further": (r"(\bfor \([^;]*; *\(?\w+ )< ", r"\1<= "),
    "index one too high": (r"(\w)\[([a-z]\w*)\]", r"\1[\2 + 1]"),
    "one byte more": (r"(\b(?:\w*mem(?:cpy|set|move|zero)|S?MEMCPY)\(.*[^ ])\);", r"\1 + 1);"),
    "freed twice": (r"^(\s*)([\w>.-]*(?:free|deallocate|FREEMEM)\([\w>.-]+\);)", r"\1{ \2 \2 }"),
}


@dataclass(frozen=True)
class Function:
    name: str
    file: str
    line: int
    verdict: str
    summary: str


@dataclass(frozen=True)
class Bug:
    library: Library
    function: Function
    line: int
    kind: str


class Checker:
    def __init__(self, mc: Path, cache: Path, options: list[str]) -> None:
        self.mc, self.cache, self.options = mc, cache, options

    def tree(self, library: Library) -> Path:
        tree, partial = (self.cache / library.package / name for name in ("tree", "partial"))
        if not tree.exists():
            archive = upstream_archive(library.package, tree.parent, self.cache)
            partial.mkdir(exist_ok=True)
            subprocess.run(["tar", "xf", archive, "--strip-components=1", "-C", partial], check=True)
            partial.rename(tree)
        for name, text in LWIP_PORT.items() if "-Iport" in library.flags else ():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        return tree

    def check(self, library: Library, tree: Path, *more: str) -> list[Function]:
        """What a run has decided is not decided again for a copy of the tree, as they share one cache."""
        files = sorted(str(file.relative_to(tree)) for pattern in library.patterns for file in tree.glob(pattern))
        folders = ["--output-dir", f"{tree}-output", "--cache-dir", str(self.cache / library.package / "results")]
        command = [str(self.mc), "check", *files, *library.flags, "--json", "--quiet", *folders, *self.options, *more]
        result = json.loads(subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False).stdout)
        if result["unread_files"]:
            sys.exit(f"{library.package}: some files were not read: {result['unread_files']}")
        keys = ("name", "file", "line", "verdict", "summary")
        return [Function(*(function[key] for key in keys)) for function in result["functions"]]

    def verdict_with(self, bug: Bug) -> Function | None:
        """`None` if the edit does not compile, or lies in code that the preprocessor leaves out."""
        tree = self.tree(bug.library)
        copy = tree.with_name("seeded")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(tree, copy, symlinks=True)
        lines = read_lines(tree / bug.function.file)
        lines[bug.line - 1] = re.sub(*EDITS[bug.kind], lines[bug.line - 1], count=1)
        (copy / bug.function.file).write_text("\n".join(lines), encoding="latin-1")
        compile_ = ["cc", "-w", "-S", "-o-", *bug.library.flags, bug.function.file]
        before, after = (subprocess.run(compile_, cwd=own, capture_output=True, check=False) for own in (tree, copy))
        if after.returncode or before.stdout == after.stdout:
            return None
        functions = self.check(bug.library, copy, "--entry", bug.function.name)
        return next(own for own in functions if (own.file, own.line) == (bug.function.file, bug.function.line))


def read_lines(file: Path) -> list[str]:
    return file.read_text(encoding="latin-1").split("\n")


def possible_bugs(library: Library, tree: Path, functions: list[Function]) -> Iterator[Bug]:
    for function in sorted(functions, key=lambda own: (own.file, own.line)):
        lines = read_lines(tree / function.file) if function.file.endswith(".c") else []
        for number, text in enumerate(lines[function.line - 1 :], function.line):
            yield from (Bug(library, function, number, kind) for kind in EDITS if re.search(EDITS[kind][0], text))
            if text.startswith("}") or (number == function.line and text.rstrip().endswith("}")):
                break


def print_table(results: dict[Library, list[Function]]) -> None:
    rows = {library.package: functions for library, functions in results.items()}
    rows["All"] = [function for functions in results.values() for function in functions]
    print("| Library | Functions |", " | ".join(VERDICTS), "| TRUE | With a verdict |")
    print("|---" * 8 + "|")
    for name, functions in rows.items():
        counts, total = Counter(function.verdict for function in functions), len(functions)
        shares = (f"{count / total:.0%}" for count in (counts["TRUE"], total - counts["UNKNOWN"]))
        print("|", " | ".join([name, str(total), *(str(counts[verdict]) for verdict in VERDICTS), *shares]), "|")


def plant(checker: Checker, results: dict[Library, list[Function]], count: int, seed: int) -> None:
    """The libraries take turns, so that the largest does not get most of the bugs. No function gets two."""
    draw, noticed = random.Random(seed), 0
    pools = [list(possible_bugs(library, checker.tree(library), own)) for library, own in results.items()]
    planted = 0
    while planted < count and (pools := [pool for pool in pools if pool]):
        pool = pools[0]
        kind = draw.choice(sorted({bug.kind for bug in pool}))
        bug = draw.choice([bug for bug in pool if bug.kind == kind])
        pool.remove(bug)
        if (after := checker.verdict_with(bug)) is None:
            continue
        pools = [*pools[1:], [other for other in pool if other.function != bug.function]]
        is_worse = BADNESS[after.verdict] > BADNESS[bug.function.verdict]
        planted, noticed = planted + 1, noticed + is_worse
        place = f"{bug.library.package} {bug.function.file}:{bug.line} {bug.function.name}"
        print(
            f"{'noticed' if is_worse else 'missed':8}{place}: {kind}: {bug.function.verdict} to {after.verdict}",
            flush=True,
        )
    print(f"{noticed} of {planted} bugs change their function's verdict for the worse")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mc", default="target/release/mc", type=lambda path: Path(path).resolve())
    parser.add_argument("--cache", default="target/projects", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", help="a regular expression on the library's name")
    parser.add_argument("--seconds", default="5", help="for each function")
    parser.add_argument("--jobs", default="1")
    parser.add_argument("--bugs", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--among", choices=["all", "proved"], default="all", help="the functions that get the bugs")
    parser.add_argument("--verbose", action="store_true", help="list all that is not TRUE, and not only what is FALSE")
    args = parser.parse_args()
    checker = Checker(args.mc, args.cache, ["--function-timeout", args.seconds, "--threads", args.jobs])
    results = {}
    for library in (library for library in LIBRARIES if re.search(args.only, library.package)):
        results[library] = checker.check(library, checker.tree(library))
        for function in results[library]:
            if function.verdict == "FALSE" or (args.verbose and function.verdict != "TRUE"):
                print(f"{function.verdict} {library.package} {function.name}: {function.summary}", flush=True)
    print_table(results)
    if args.bugs:
        hosts = {
            library: [own for own in functions if args.among == "all" or own.verdict == "TRUE"]
            for library, functions in results.items()
        }
        plant(checker, hosts, args.bugs, args.seed)
    return 0


if __name__ == "__main__":
    sys.exit(main())
