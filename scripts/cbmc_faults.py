#!/usr/bin/env python3
"""Plant faults in a copy of aws-c-common, one at a time, and see whether its proofs then fail under mc and CBMC.

    scripts/cbmc_faults.py aws-c-common --cbmc /usr/bin

Exits 1 if a tool misses one.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from cbmc_proofs import read_makefile, run_cbmc, run_mc

BUFFER, STRING = "source/byte_buf.c", "source/string.c"
ARRAY, LIST = (f"include/aws/common/{name}_list.inl" for name in ("array", "linked"))
# For each function: its file, the first text after its name that is replaced, and what replaces it.
FAULTS = {
    "aws_byte_buf_append": (BUFFER, "to->capacity - to->len <", "to->capacity <"),
    "aws_byte_cursor_advance": (BUFFER, "cursor->len -= len;", ""),
    "aws_byte_buf_write": (BUFFER, "> buf->capacity", "> buf->capacity + 1"),
    "aws_byte_buf_advance": (BUFFER, "buffer->len += len;", "buffer->len = len;"),
    "aws_byte_buf_reset": (BUFFER, "if (zero_contents)", "if (!zero_contents)"),
    "aws_array_eq": (BUFFER, "array_b, len_a)", "array_b, len_a - 1)"),
    "aws_string_new_from_array": (STRING, "len + 1", "len"),
    "aws_array_list_get_at": (ARRAY, "> index", ">= index"),
    "aws_array_list_pop_back": (ARRAY, "list->length--;", ""),
    "aws_linked_list_remove": (LIST, "node->next->prev = node->prev;", ""),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--mc", default="target/release/mc", type=os.path.abspath)
    parser.add_argument("--cbmc", type=Path, metavar="FOLDER", help="where cbmc, goto-cc and goto-instrument are")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    arguments = parser.parse_args()
    are_all_found = True
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(arguments.library, Path(folder, "library"))
        for function, (file, old, new) in FAULTS.items():
            text, proof = (copy / file).read_text(), copy / "verification/cbmc/proofs" / function
            head = next(line for line in text.splitlines() if f"{function}(" in line and line[0].isalpha())
            before, _, body = text.partition(f"\n{head}")
            if old not in body:
                raise SystemExit(f"this version of {function} has no place for its fault")
            (copy / file).write_text(f"{before}\n{head}{body.replace(old, new, 1)}")
            variables = read_makefile(proof, [])
            results = [run_mc(arguments.mc, proof, variables, arguments.timeout)]
            if arguments.cbmc:
                results.append(run_cbmc(arguments.cbmc.resolve(), proof, variables, arguments.timeout))
            (copy / file).write_text(text)
            cells = "".join(f"{own.verdict:8}{own.seconds:6.2f}  " for own in results)
            print(f"{function:28}{cells}{results[0].detail}", flush=True)
            are_all_found &= all(own.verdict == "FALSE" for own in results)
    return int(not are_all_found)


if __name__ == "__main__":
    sys.exit(main())
