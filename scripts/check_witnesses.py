#!/usr/bin/env python3
"""Check the witnesses and harnesses of finished runs.

Each RUN is a folder in which `mc verify` ran, with its program and its mc-output. For each verdict this checks the
GraphML against the rules of the format's linter and validates both witnesses; for FALSE it also compiles and runs the
harness as its first comment says. It prints each failure, and then the counts.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from check_harnesses import replay

GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
GRAPH_KEYS = {
    "witness-type": "violation_witness|correctness_witness",
    "sourcecodelang": "C",
    "producer": ".+",
    "specification": r"CHECK\(.+\)",
    "programfile": ".+",
    "programhash": "[0-9a-f]{64}",
    "architecture": "32bit|64bit",
    "creationtime": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)",
}
OTHER_KINDS_KEYS = {
    "violation_witness": {"invariant", "invariant.scope"},
    "correctness_witness": {"violation", "sink", "assumption", "assumption.scope", "assumption.resultfunction"},
}


def data_of(element: ElementTree.Element) -> dict[str, str]:
    return {data.attrib["key"]: data.text or "" for data in element.findall(GRAPHML + "data")}


def lint(witness: Path, program: bytes) -> Iterator[str]:
    root = ElementTree.parse(witness).getroot()
    graph = root.find(GRAPHML + "graph")
    if graph is None or graph.get("edgedefault") != "directed" or "xmlns:xsi=" not in witness.read_text():
        yield "namespaces or edgedefault"
        return
    header = data_of(graph)
    yield from (key for key, form in GRAPH_KEYS.items() if not re.fullmatch(form, header.get(key, "")))
    if header["programhash"] != hashlib.sha256(program).hexdigest():
        yield "the hash differs"
    declared = {(key.get("for"), key.get("id")) for key in root.findall(GRAPHML + "key")}
    used = {(element.tag.removeprefix(GRAPHML), key) for element in [graph, *graph] for key in data_of(element)}
    yield from (f"{key} is not declared" for _, key in used - declared)
    yield from (f"{key} is misplaced" for _, key in used if key in OTHER_KINDS_KEYS[header["witness-type"]])
    nodes = {node.get("id"): data_of(node) for node in graph.findall(GRAPHML + "node")}
    if len(nodes) != len(graph.findall(GRAPHML + "node")) or sum("entry" in node for node in nodes.values()) != 1:
        yield "node ids or entries"
    lines, characters = program.count(b"\n") + 1, len(program.decode(errors="replace"))
    for edge in graph.findall(GRAPHML + "edge"):
        source, target, data = edge.get("source"), edge.get("target"), data_of(edge)
        if source == target or source not in nodes or target not in nodes or "sink" in nodes[source]:
            yield f"the edge from {source} to {target}"
        if "\\result" in data.get("assumption", "") and "assumption.resultfunction" not in data:
            yield "\\result without its function"
        if data.get("control", "condition-true") not in ("condition-true", "condition-false"):
            yield "control"
        if "originfile" not in data and (
            int(data.get("endline", 1)) > lines or int(data.get("endoffset", 0)) >= characters
        ):
            yield "a place outside the program"


def validate(run: Path, name: str, program: str, arguments: argparse.Namespace) -> str:
    command = [arguments.mc, "witness", "validate", f"mc-output/{name}", "--program", program, "--json", "--no-output"]
    done = subprocess.run(
        [*command, "--cpu-limit", arguments.cpu_limit], cwd=run, check=False, capture_output=True, text=True
    )
    result = json.loads(done.stdout or "{}")
    validation = result.get("validation", {})
    if validation.get("result") == "confirmed" and not validation["warnings"]:
        return ""
    return f"{validation.get('result')}: {result.get('reason', '')} {done.stderr[:300]}"


def faults(run: Path, result: dict[str, Any], arguments: argparse.Namespace) -> Iterator[tuple[str, str]]:
    """Each check's name, and what is wrong or nothing."""
    program = Path(result["files"][0]).name
    yield "lint", ", ".join(sorted(set(lint(run / "mc-output/witness.graphml", (run / program).read_bytes()))))
    for name in ("witness.graphml", "witness.yml"):
        yield name, validate(run, name, program, arguments)
    if result["verdict"] == "FALSE":
        label = result["violation"]["label"]
        yield (
            f"harness for {label}",
            replay(run / "mc-output/harness.c", label, run, result["files"]).removeprefix("shown"),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--mc", default="mc")
    parser.add_argument("--cpu-limit", default="30", help="seconds for each validation")
    arguments = parser.parse_args()
    passed: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    for run in arguments.runs:
        if not (run / "mc-output/witness.graphml").exists():
            continue
        result = json.loads((run / "mc-output/result.json").read_text())
        for check, fault in faults(run, result, arguments):
            key = f"{result['verdict']} {check}"
            tried[key] += 1
            passed[key] += not fault
            if fault:
                print(f"{run}: {key}: {fault.strip()}", flush=True)
    for key in sorted(tried):
        print(f"{passed[key]:5} of {tried[key]:<5} {key}")


if __name__ == "__main__":
    main()
