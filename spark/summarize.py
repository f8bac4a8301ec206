"""Summarizes the StainTrace files under any path that Hadoop can read, on a Spark cluster.

    spark-submit --files staintrace summarize.py hdfs:///seatunnel/traces run.summary [-- FLAGS]

Each partition goes through `staintrace summarize -`, and the summaries are merged in a tree. The result is written on
the driver, for `staintrace report` and `staintrace check`. FLAGS are filters such as `--job ID`, or `--strict`.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import math
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pyspark import SparkFiles
from pyspark.sql import SparkSession

MEGABYTE = 1 << 20
MERGED_AT_ONCE = 4
# Hadoop cannot find lines in these, so they are always read whole.
ARCHIVES = r"(?i)\.(zip|tar|tgz|tar\.\w+)$"


@dataclass(frozen=True)
class Summarizer:
    """Runs in the executors. A task has no effect but its result, so Spark may run it again."""

    program: str
    flags: tuple[str, ...]

    def locate(self) -> str:
        shipped = SparkFiles.get(self.program)
        found = shipped if os.access(shipped, os.X_OK) else shutil.which(self.program)
        if found is None:
            raise FileNotFoundError(f"no {self.program} on this executor: ship it with --files, or give --staintrace")
        return found

    def run(self, feed: Callable[[IO[bytes]], object]) -> bytes:
        command = [self.locate(), "summarize", "-", "-o", "-", "--allow-empty", "--threads", "1", *self.flags]
        # Files take the output, so that the program never waits for a reader while it is being fed.
        with tempfile.TemporaryFile() as summary, tempfile.TemporaryFile() as messages:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=summary, stderr=messages)
            assert process.stdin is not None
            try:
                # If it stopped reading, its exit code and its message say why.
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    feed(process.stdin)
            finally:
                code = process.wait()
            messages.seek(0)
            if code != 0:
                raise RuntimeError(f"staintrace exited with {code}: {messages.read().decode(errors='replace')}")
            summary.seek(0)
            return summary.read()

    def of_files(self, files: Iterable[Any]) -> Iterator[bytes]:
        """A tar stream keeps each file's name, date directory, compression and line numbers."""

        def feed(stdin: IO[bytes]) -> None:
            with tarfile.open(fileobj=stdin, mode="w|", format=tarfile.GNU_FORMAT, bufsize=64 << 10) as archive:
                for file in files:
                    member = tarfile.TarInfo(file.path)
                    member.size = len(file.content)
                    archive.addfile(member, io.BytesIO(file.content))

        yield self.run(feed)

    def of_lines(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        yield self.run(lambda stdin: stdin.writelines(line + b"\n" for line in lines))

    def of_summaries(self, summaries: Iterable[bytes]) -> Iterator[bytes]:
        yield self.run(lambda stdin: stdin.writelines(summaries))


def literal_path(path: str) -> str:
    """Hadoop takes a path for a pattern, and a comma for the end of one."""
    return "".join("?" if it == "," else "\\" + it if it in "\\*?[]{}" else it for it in path)


def summarize(spark: SparkSession, path: str, summarizer: Summarizer, largest_whole_bytes: int) -> bytes:
    files = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(path)
    is_whole = (files.length <= largest_whole_bytes) | files.path.rlike(ARCHIVES)
    parts = [files.where(is_whole).select("path", "content").rdd.mapPartitions(summarizer.of_files)]
    for file in files.where(~is_whole).select("path").collect():
        # They are bytes, whatever pyspark's annotation says.
        lines: Any = spark.sparkContext.textFile(literal_path(file.path), use_unicode=False)
        parts.append(lines.mapPartitions(summarizer.of_lines))
    summaries = spark.sparkContext.union(parts)
    if summaries.getNumPartitions() == 0:
        raise SystemExit(f"error: there are no files under {path}")
    while summaries.getNumPartitions() > 1:
        groups = math.ceil(summaries.getNumPartitions() / MERGED_AT_ONCE)
        numbered = summaries.mapPartitionsWithIndex(lambda index, part: [(index, summary) for summary in part])
        summaries = numbered.partitionBy(groups).values().mapPartitions(summarizer.of_summaries)
    (summary,) = summaries.collect()
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", help="a directory, file or pattern: hdfs://, s3a://, file:// and so on")
    parser.add_argument("output", type=Path, help="the summary, on the driver's own disk")
    parser.add_argument("--staintrace", default="staintrace", help="its name or path on the executors")
    parser.add_argument("--split-over-mb", type=float, default=256, help="larger files are shared out by lines")
    own_count = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, flags = parser.parse_args(sys.argv[1:own_count]), tuple(sys.argv[own_count + 1 :])
    if not arguments.output.parent.is_dir():
        parser.error(f"{arguments.output.parent} is no directory on this machine")

    spark = SparkSession.builder.appName("staintrace summarize").getOrCreate()
    try:
        summarizer = Summarizer(arguments.staintrace, flags)
        summary = summarize(spark, arguments.path, summarizer, int(arguments.split_over_mb * MEGABYTE))
    finally:
        spark.stop()
    unfinished = arguments.output.with_name(f".staintrace-{os.getpid()}")
    unfinished.write_bytes(summary)
    unfinished.replace(arguments.output)
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
