"""The BenchExec tool-info module for mc. A benchmark definition names it as `tool="mc_benchexec.tool"`."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchexec import result
from benchexec.tools.template import BaseTool2, ToolNotFoundException

# mc is asked to stop a little before BenchExec would kill it, so that it still writes its result.
SPARE_SECONDS = 1
SHARE_OF_MEMORY = 0.9
FIELD = re.compile(r'(  |    )"(\w+)": (\{|"(?:[^"\\]|\\.)*"|[-+.\w]+),?')
STATUS_OF_REASON = {
    "timeout": result.RESULT_TIMEOUT,
    "CPU time limit": result.RESULT_TIMEOUT,
    "memory limit": "OUT OF MEMORY",
}


class Tool(BaseTool2):  # type: ignore[misc]
    """mc, a software model checker for C.

    A column may show any scalar of result.json or of its statistics, such as `algo` or `refinements`.
    """

    REQUIRED_PATHS = ("bin", "lib")

    def name(self) -> str:
        return "mc"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        """The tool directory is the archive, which has mc in `bin`, or Cargo's output folder."""
        try:
            return str(tool_locator.find_executable("mc", subdir="bin"))
        except ToolNotFoundException:
            return str(tool_locator.find_executable("mc"))

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="mc "))

    def program_files(self, executable: str) -> list[str]:
        return [executable, *self._program_files_from_executable(executable, self.REQUIRED_PATHS, parent_dir=True)]

    def cmdline(
        self, executable: str, options: Sequence[str], task: BaseTool2.Task, rlimits: BaseTool2.ResourceLimits
    ) -> list[str]:
        defaults = {
            "--property": task.property_file,
            "--data-model": (task.options or {}).get("data_model"),
            "--timeout": rlimits.walltime and max(rlimits.walltime - SPARE_SECONDS, 1),
            "--cpu-limit": rlimits.cputime and max(rlimits.cputime - SPARE_SECONDS, 1),
            "--memory-limit": rlimits.memory and int(rlimits.memory * SHARE_OF_MEMORY),
            "--threads": rlimits.cpu_cores,
        }
        given = {option.partition("=")[0] for option in options}
        added = [f"{name}={value}" for name, value in defaults.items() if value and name not in given]
        arguments = [*([] if "--json" in given else ["--json"]), *options, *added]
        name = (task.options or {}).get("witness")
        witnesses = [file for file in task.input_files if name and Path(file).name == Path(name).name]
        if not witnesses:
            return [executable, "verify", *arguments, *task.input_files]
        programs = [f"--program={file}" for file in task.input_files if file not in witnesses]
        arguments = [argument for argument in arguments if not argument.startswith("--threads=")]
        return [executable, "witness", "validate", witnesses[0], *programs, *arguments]

    def determine_result(self, run: BaseTool2.Run) -> str:
        document = read_result(run.output)
        verdict, reason = document.get("verdict"), document.get("reason", "")
        if verdict == "TRUE":
            return str(result.RESULT_TRUE_PROP)
        if verdict == "FALSE":
            return f"{result.RESULT_FALSE_PROP}({document['violation']['label']})"
        if verdict != "UNKNOWN":
            return str(result.RESULT_ERROR)
        if reason.startswith("internal error"):
            return f"{result.RESULT_ERROR} (internal)"
        return str(STATUS_OF_REASON.get(reason, result.RESULT_UNKNOWN))

    def get_value_from_output(self, output: Sequence[str], identifier: str) -> str | None:
        document = read_result(output)
        value = (document | document.get("statistics", {})).get(identifier)
        return None if value is None else str(value)


def read_result(output: Sequence[str]) -> dict[str, Any]:
    """The scalars of the JSON document in the log, and those of its objects. It is empty unless the document ends.

    BenchExec cuts the middle out of a long log, so the document is read by its lines and not as a whole.
    """
    lines = [line.rstrip() for line in output]
    document: dict[str, Any] = {}
    inner: dict[str, Any] = {}
    for line in lines[lines.index("{") :] if "{" in lines and "}" in lines else []:
        if match := FIELD.fullmatch(line):
            indent, key, value = match.groups()
            if len(indent) == 2:
                inner = {}
                document[key] = inner if value == "{" else json.loads(value)
            elif value != "{":
                inner.setdefault(key, json.loads(value))
    return document
