"""Streaming queries with planted trouble. Leaves Spark's own figures in progress.json, in the working directory."""

import json
import logging
import time
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.streaming import StreamingQueryListener

BATCHES, SLOW_SINK, BURST, FAILING = 16, 11, 12, 4
HERE = Path.cwd()


class Listener(StreamingQueryListener):
    def onQueryStarted(self, event):
        pass

    def onQueryProgress(self, event):
        with (HERE / "listener.jsonl").open("a") as out:
            print(event.progress.json, file=out)

    def onQueryTerminated(self, event):
        pass


spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()
spark.streams.addListener(Listener())
logging.disable(logging.CRITICAL)


def write_input(name, rows_in):
    (HERE / name).mkdir()
    for batch in range(BATCHES):
        (HERE / name / f"{batch:02}.csv").write_text("".join(f"{batch}-{row}\n" for row in range(rows_in(batch))))
        # Spark takes files in the order of their times.
        time.sleep(0.02)


def run(name, before_writing=lambda batch: None):
    def write(frame, batch):
        before_writing(batch)
        frame.write.format("noop").mode("append").save()

    rows = spark.readStream.schema("key string").option("maxFilesPerTrigger", 1).csv(str(HERE / name))
    writer = rows.dropDuplicates().writeStream.queryName(name).foreachBatch(write)
    query = writer.option("checkpointLocation", str(HERE / "checkpoints" / name)).trigger(availableNow=True).start()
    try:
        query.awaitTermination()
    except Exception as error:
        assert "planted failure" in str(error)
    return [json.loads(progress.json) for progress in query.recentProgress]


def fail(batch):
    if batch == FAILING:
        raise RuntimeError("planted failure")


write_input("sleepy", lambda batch: 100)
write_input("bursty", lambda batch: 1_500_000 if batch == BURST else 100)
write_input("fragile", lambda batch: 100)
progress = run("sleepy", lambda batch: time.sleep(8 if batch == SLOW_SINK else 0))
progress += run("fragile", fail) + run("fragile") + run("bursty")
(HERE / "progress.json").write_text(json.dumps(progress))
# The listener's bus is asynchronous.
while len((HERE / "listener.jsonl").read_text().splitlines()) < len(progress):
    time.sleep(0.1)
spark.stop()
