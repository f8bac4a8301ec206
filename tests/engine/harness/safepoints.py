"""For how long a JVM, of version 13 or later, stopped all its threads to take stacks."""

import re
from pathlib import Path

OF_A_DUMP = "PrintThreads|PrintJNI|FindDeadlocks"
OF_THE_AGENT = "ThreadDump"


def logging_to(log: Path) -> str:
    return f"-Xlog:safepoint:file={log}::filecount=0"


def seconds_stopped(log: Path, operations: str) -> float:
    totals = re.findall(rf'Safepoint "(?:{operations})".*Total: (\d+) ns', log.read_text())
    if not totals:
        raise RuntimeError(f"{log} shows no such pause")
    return sum(map(int, totals)) / 1e9
