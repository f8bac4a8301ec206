"""A slow job for each rule of advice that can run here. A distant server is a proxy that holds each request back."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from . import jobs
from .configs import block, jdbc, job
from .jobs import insert, read
from .postgres import DATABASE, USER, Postgres
from .trial import DatabaseFix, SlowJob, Stage

INSERT = "insert into warehouse.orders (id, note) values (?, ?)"
ALL: dict[str, Callable[[Stage], SlowJob]] = {}


def slow_job(make: Callable[[Stage], SlowJob]) -> Callable[[Stage], SlowJob]:
    ALL[make.__name__] = make
    return make


def _orders(stage: Stage, rows: int, slow_where: str | None = None) -> int:
    stage.shop.add_source("orders", rows * stage.scale)
    stage.shop.add_destination("orders", slow_where)
    return rows * stage.scale


def _into_postgres(stage: Stage, config: str, rows: int, key: str | None) -> SlowJob:
    take = "select id, note from warehouse.orders; truncate warehouse.orders"
    return SlowJob(config, rows, lambda: stage.shop.database.run(take).splitlines(), key)


def _into_mysql(stage: Stage, config: str, rows: int, key: str | None) -> SlowJob:
    stage.mysql.add_table("warehouse.orders")
    take = "select id, note from warehouse.orders; truncate warehouse.orders"
    return SlowJob(config, rows, lambda: stage.mysql.run(take).splitlines(), key)


def _into_files(stage: Stage, source: str, rows: int, key: str, env: dict[str, object], **settings: object) -> SlowJob:
    folder = stage.folder / "files"

    def take_rows() -> list[str]:
        lines = [line[:100] for file in folder.rglob("[!.]*.txt") for line in file.read_text().splitlines()]
        shutil.rmtree(folder)
        return lines

    paths = {"path": str(folder), "tmp_path": str(stage.folder / "unfinished"), "file_format_type": "text"}
    return SlowJob(job(source, [block("LocalFile", {**paths, **settings})], env=env), rows, take_rows, key)


@slow_job
def distant_source(stage: Stage) -> SlowJob:
    rows = _orders(stage, 40_000)
    source = jdbc(stage.far_postgres(20), query="select id, note from shop.orders")
    return _into_postgres(stage, job(source, [insert(stage.shop, "orders")]), rows, "fetch_size")


@slow_job
def small_batches(stage: Stage) -> SlowJob:
    rows = _orders(stage, 12_000)
    sink = jdbc(stage.far_postgres(5), query=INSERT, batch_size=10)
    return _into_postgres(stage, job(read(stage.shop, "orders"), [sink]), rows, "batch_size")


@slow_job
def distant_postgres_sink(stage: Stage) -> SlowJob:
    rows = _orders(stage, 80_000)
    sink = jdbc(stage.far_postgres(20), query=INSERT)
    return _into_postgres(stage, job(read(stage.shop, "orders"), [sink]), rows, "reWriteBatchedInserts")


@slow_job
def misspelt_rewriting(stage: Stage) -> SlowJob:
    rows = _orders(stage, 5_000)
    sink = stage.far_mysql(1).sink("orders", "&rewriteBatchStatements=true")
    return _into_mysql(stage, job(read(stage.shop, "orders"), [sink]), rows, "rewriteBatchedStatements")


@slow_job
def late_filter(stage: Stage) -> SlowJob:
    """It is written as SQL. Some notes are NULL, which the engine's `<>` passes and a database's would not."""
    rows = _orders(stage, 300_000)
    stage.shop.database.run("update shop.orders set note = null where id % 1000 = 7")

    def table(name: str, database: Postgres, **options: object) -> str:
        options = {"connector": "jdbc", "url": database.url, "driver": "org.postgresql.Driver", "user": USER, **options}
        lines = ",\n".join(f"  '{key}' = '{value}'" for key, value in options.items())
        return f"CREATE TABLE {name} WITH (\n{lines}\n);\n"

    query = "select id, note from shop.orders"
    config = (
        '/* config\nenv {\n  job.mode = "BATCH"\n}\n*/\n'
        + table("orders", stage.far_postgres(20), type="source", query=query, fetch_size=1_000)
        + table("chosen", stage.shop.database, type="sink", query=INSERT)
        + "INSERT INTO chosen SELECT id, note FROM orders WHERE id % 100 = 7 AND note <> 'void';\n"
    )
    return _into_postgres(stage, config, rows // 100, "where_condition")


@slow_job
def query_in_one_split(stage: Stage) -> SlowJob:
    rows = _orders(stage, 8_000, jobs.EVERY_ROW)
    config = job(read(stage.shop, "orders"), [insert(stage.shop, "orders")], env={"parallelism": 4})
    return replace(_into_postgres(stage, config, rows, "partition_column"), partition_column="id")


@slow_job
def skewed_splits(stage: Stage) -> SlowJob:
    """A few ids lie far above the rest, so nearly all are in the first quarter of the range."""
    rows = _orders(stage, 8_000, jobs.EVERY_ROW)
    stage.shop.database.run(f"update shop.orders set id = id + 3 * {rows} where id > {rows - 10}")
    source = read(stage.shop, "orders", partition_column="id", partition_num=4)
    return _into_postgres(
        stage, job(source, [insert(stage.shop, "orders")], env={"parallelism": 4}), rows, "partition_num"
    )


@slow_job
def transform_that_waits(stage: Stage) -> SlowJob:
    rows = 8_000 * stage.scale
    return _into_postgres(
        stage, jobs.slow_transform(stage.shop, rows, partition_column="id", partition_num=2), rows, "parallelism"
    )


@slow_job
def too_many_splits(stage: Stage) -> SlowJob:
    rows = _orders(stage, 300_000)
    source = read(stage.shop, "orders", partition_column="id", partition_num=400)
    return _into_postgres(stage, job(source, [insert(stage.shop, "orders")]), rows, "partition_num")


@slow_job
def small_table_splits(stage: Stage) -> SlowJob:
    rows = _orders(stage, 10_000)
    settings = {"table_path": f"{DATABASE}.shop.orders", "split.size": 50}
    source = jdbc(stage.far_postgres(10), **settings)
    return _into_postgres(stage, job(source, [insert(stage.shop, "orders")]), rows, "split.size")


@slow_job
def rate_limit(stage: Stage) -> SlowJob:
    rows = _orders(stage, 8_000)
    config = job(read(stage.shop, "orders"), [insert(stage.shop, "orders")], env={"read_limit.rows_per_second": 1_000})
    return _into_postgres(stage, config, rows, "read_limit.rows_per_second")


@slow_job
def restart_from_the_first_row(stage: Stage) -> SlowJob:
    """In each run, the sink's connection is cut when about four fifths of the rows are written."""
    rows = _orders(stage, 6_000, jobs.EVERY_ROW)
    stage.shop.database.run("alter table warehouse.orders add primary key (id)")
    link = stage.link_to(stage.shop.database.port, 0)
    link.breaks_at_bytes = breaks_at_bytes = 65 * rows
    sink = jdbc(
        Postgres(link.port),
        generate_sink_sql=True,
        database=DATABASE,
        table="warehouse.orders",
        primary_keys=["id"],
        batch_size=300,
    )
    slow = _into_postgres(
        stage,
        job(read(stage.shop, "orders"), [sink], env={"job.retry.interval.seconds": 1}),
        rows,
        "checkpoint.interval",
    )

    def take_rows() -> list[str]:
        link.bytes_sent, link.breaks_at_bytes = 0, breaks_at_bytes
        return slow.take_rows()

    return replace(slow, take_rows=take_rows)


@slow_job
def small_kafka_fetches(stage: Stage) -> SlowJob:
    rows, topic = 60_000 * stage.scale, f"fetched-{stage.folder.name}"
    stage.kafka.fill(topic, rows)
    stage.shop.add_destination("orders")
    source = stage.far_kafka(20).source(topic, max_partition_fetch_bytes=4_096)
    return _into_postgres(stage, job(source, [insert(stage.shop, "orders")]), rows, "max.partition.fetch.bytes")


@slow_job
def distant_kafka_sink(stage: Stage) -> SlowJob:
    """The producer has 32 MB of its own, so the rows are wide."""
    rows, topic = _orders(stage, 20_000), f"sent-{stage.folder.name}"
    source = jdbc(stage.shop.database, query="select id, repeat(note, 100) as note from shop.orders")
    runs = count()

    def take_rows() -> list[str]:
        return [message[:100] for message in stage.kafka.messages(topic)[next(runs) * rows :]]

    return SlowJob(job(source, [stage.far_kafka(20).sink(topic)]), rows, take_rows, "batch.size")


@slow_job
def small_snapshot_splits(stage: Stage) -> SlowJob:
    rows = 8_000 * stage.scale
    stage.mysql.add_table("shop.orders", rows)
    stage.shop.add_destination("orders")
    source = stage.far_mysql(2).changes("orders", {"snapshot.split.size": 400})
    config = job(source, [insert(stage.shop, "orders")], env={"job.mode": "STREAMING", "checkpoint.interval": 2_000})
    return replace(_into_postgres(stage, config, rows, "snapshot.split.size"), rows_written=stage.shop.rows_written)


@slow_job
def frequent_checkpoints(stage: Stage) -> SlowJob:
    """After each, the sink opens a file for each of its partitions."""
    rows = _orders(stage, 60_000)
    query = "select id, note, id % 150 as shelf from shop.orders"
    source = jdbc(stage.shop.database, query=query, partition_column="id", partition_num=100 * stage.scale)
    env: dict[str, object] = {"checkpoint.interval": 100}
    return _into_files(stage, source, rows, "checkpoint.interval", env, have_partition=True, partition_by=["shelf"])


@slow_job
def small_files(stage: Stage) -> SlowJob:
    rows = _orders(stage, 20_000)
    return _into_files(stage, read(stage.shop, "orders"), rows, "batch_size", {}, batch_size=20)


@slow_job
def fetch_that_fills_the_heap(stage: Stage) -> SlowJob:
    """A split is more than the old generation holds, and less than the whole heap."""
    stage.take_engine_with("-Xmx300m", "-XX:+UseSerialGC")
    rows = _orders(stage, 240_000)
    query = "select id, rpad(note, 1500, 'x') as note from shop.orders"
    source = jdbc(
        stage.shop.database, query=query, fetch_size=200_000, partition_column="id", partition_num=2 * stage.scale
    )
    return _into_files(stage, source, rows, "fetch_size", {})


@slow_job
def update_without_an_index(stage: Stage) -> SlowJob:
    rows, database = _orders(stage, 5_000), stage.shop.database
    database.run("insert into warehouse.orders select id, '' from generate_series(1, 20000) id")
    database.run("create index by_time on warehouse.orders (written_at)")
    source = jdbc(database, query="select note, id from shop.orders")
    sink = jdbc(database, query="update warehouse.orders set note = ? where id = ?")
    take = "select id, note from warehouse.orders where note <> ''; update warehouse.orders set note = ''; vacuum full"
    fix = DatabaseFix(database.run, "by_time", "create index on warehouse.orders (id); analyze warehouse.orders")
    return SlowJob(job(source, [sink]), rows, lambda: database.run(take).splitlines(), fix=fix)


@slow_job
def trigger_that_searches(stage: Stage) -> SlowJob:
    rows = _orders(stage, 5_000)
    sink = stage.mysql.sink("orders", "&rewriteBatchedStatements=true")
    slow = _into_mysql(stage, job(read(stage.shop, "orders"), [sink]), rows, None)
    stage.mysql.add_table("warehouse.complaints", 5_000)
    stage.mysql.run("""
        alter table warehouse.complaints add order_id bigint;
        update warehouse.complaints set order_id = -id;
        create trigger warehouse.check_order before insert on warehouse.orders for each row
            set @complaints = (select count(*) from warehouse.complaints where order_id = new.id);
    """)
    return replace(
        slow,
        fix=DatabaseFix(
            stage.mysql.run, "order_id = new.id", "create index by_order on warehouse.complaints (order_id)"
        ),
    )


@slow_job
def subquery_for_each_row(stage: Stage) -> SlowJob:
    rows, database = _orders(stage, 5_000), stage.shop.database
    database.run("create table shop.lines as select id from generate_series(1, 40000) id; analyze shop.lines")
    query = "select id, concat(note, (select count(*) from shop.lines l where l.id = o.id)) as note from shop.orders o"
    slow = _into_postgres(stage, job(jdbc(database, query=query), [insert(stage.shop, "orders")]), rows, None)
    return replace(slow, fix=DatabaseFix(database.run, "Seq Scan on lines", "create index on shop.lines (id)"))
