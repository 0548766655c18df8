"""BenchExec on every COUNT-th run of a benchmark: `python3 -m mc_benchexec.shard INDEX COUNT BENCHEXEC-ARGUMENTS...`"""

from __future__ import annotations

import sys
from typing import Any

from benchexec import benchexec, localexecution


class ShardExecutor:
    """BenchExec's local executor, given a part of the runs."""

    def __init__(self, index: int, count: int) -> None:
        self.index, self.count = index, count

    def init(self, config: Any, benchmark: Any) -> None:
        for run_set in benchmark.run_sets:
            run_set.runs = run_set.runs[self.index :: self.count]
            kept = set(run_set.runs)
            for block in run_set.blocks:
                block.runs = [run for run in block.runs if run in kept]
        localexecution.init(config, benchmark)

    def __getattr__(self, name: str) -> Any:
        return getattr(localexecution, name)


def main() -> None:
    index, count, *arguments = sys.argv[1:]

    class ShardedBenchExec(benchexec.BenchExec):  # type: ignore[misc]
        def load_executor(self) -> ShardExecutor:
            return ShardExecutor(int(index), int(count))

    benchexec.main(ShardedBenchExec(), ["benchexec", *arguments])


if __name__ == "__main__":
    main()
