"""Summarizes the StainTrace files under any path that Hadoop can read, on a Spark cluster.

    spark-submit --files staintrace summarize.py hdfs:///seatunnel/traces run.summary [-- FLAGS]

Each partition goes through `staintrace summarize -`, and the summaries are merged in a tree. The result is written on
the driver, for `staintrace report` and `staintrace check`. FLAGS are filters such as `--job ID`, or `--strict`.

A task has no effect but its result, so Spark may retry it. With no records, it writes nothing and exits with 2.
Spark cannot open a file whose name starts with `_` or `.`, so the driver reads those.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import math
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pyspark import RDD, SparkFiles
from pyspark.sql import Row, SparkSession

MEGABYTE = 1 << 20
MERGED_AT_ONCE = 4
# Hadoop cannot find lines in these, or only with a native library, so they are always read whole.
UNSPLITTABLE = re.compile(r"\.(zip|tar|tgz|tar\.\w+|zstd?|lz4|lzf|snappy|binpb|pb)$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: str
    length: int

    def is_hidden_from_spark(self) -> bool:
        """Spark leaves such a file out without a word, even if it is named."""
        name = self.path.rpartition("/")[2]
        return name.startswith(("_", ".")) or name.endswith("._COPYING_")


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
        # One part may be empty though the whole is not.
        flags = ["--allow-empty", *(flag for flag in self.flags if flag != "--allow-empty")]
        command = [self.locate(), "summarize", "-", "-o", "-", "--threads", "1", *flags]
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

    def judge(self, summary: bytes) -> subprocess.CompletedProcess[bytes]:
        """Its warnings are those of a run on one machine, and so is its exit code where there are no records."""
        command = [self.locate(), "summarize", "-", "-o", "-", "--threads", "1", *self.flags]
        return subprocess.run(command, input=summary, capture_output=True, check=False)


def literal_path(path: str) -> str:
    """Hadoop takes a path for a pattern, and a comma for the end of one."""
    return "".join("?" if it == "," else "\\" + it if it in "\\*?[]{}" else it for it in path)


class Storage:
    """Hadoop's file system, on the driver. Spark's own listing leaves out folders named `_*` or `.*`."""

    def __init__(self, spark: SparkSession, pattern: str) -> None:
        context: Any = spark.sparkContext
        self.apache = context._jvm.org.apache
        self.pattern = self.apache.hadoop.fs.Path(pattern)
        self.system = self.pattern.getFileSystem(context._jsc.hadoopConfiguration())

    def files(self) -> Iterator[File]:
        for match in self.system.globStatus(self.pattern) or []:
            listing = self.system.listFiles(match.getPath(), True)
            while listing.hasNext():
                status = listing.next()
                yield File(status.getPath().toString(), status.getLen())

    def read(self, file: File) -> Row:
        stream = self.system.open(self.apache.hadoop.fs.Path(file.path))
        try:
            return Row(path=file.path, content=bytes(self.apache.commons.io.IOUtils.toByteArray(stream)))
        finally:
            stream.close()


def summarize_parts(spark: SparkSession, path: str, summarizer: Summarizer, largest_whole_bytes: int) -> RDD[bytes]:
    context = spark.sparkContext
    storage = Storage(spark, path)
    parts: list[RDD[bytes]] = []
    whole: list[str] = []
    hidden: list[Row] = []
    for file in storage.files():
        if file.length == 0:
            continue
        if file.is_hidden_from_spark():
            hidden.append(storage.read(file))
        elif file.length <= largest_whole_bytes or UNSPLITTABLE.search(file.path):
            whole.append(literal_path(file.path))
        else:
            # They are bytes, whatever pyspark's annotation says.
            lines: Any = context.textFile(literal_path(file.path), use_unicode=False)
            parts.append(lines.mapPartitions(summarizer.of_lines))
    if whole:
        files = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(whole)
        parts.append(files.select("path", "content").rdd.mapPartitions(summarizer.of_files))
    if hidden:
        parts.append(context.parallelize(hidden, 1).mapPartitions(summarizer.of_files))
    if not parts:
        raise SystemExit(f"error: there are no files under {path}, or only empty ones")
    return context.union(parts)


def merge(summaries: RDD[bytes], summarizer: Summarizer) -> subprocess.CompletedProcess[bytes]:
    while summaries.getNumPartitions() > 1:
        groups = math.ceil(summaries.getNumPartitions() / MERGED_AT_ONCE)
        numbered = summaries.mapPartitionsWithIndex(lambda index, part: [(index, summary) for summary in part])
        summaries = numbered.partitionBy(groups).values().mapPartitions(summarizer.of_summaries)
    (result,) = summaries.map(summarizer.judge).collect()
    return result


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
        parts = summarize_parts(spark, arguments.path, summarizer, int(arguments.split_over_mb * MEGABYTE))
        result = merge(parts, summarizer)
    finally:
        spark.stop()
    sys.stderr.write(result.stderr.decode(errors="replace").replace("standard input", arguments.path))
    if result.returncode != 0:
        raise SystemExit(result.returncode)
    unfinished = arguments.output.with_name(f".staintrace-{os.getpid()}")
    unfinished.write_bytes(result.stdout)
    unfinished.replace(arguments.output)
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
