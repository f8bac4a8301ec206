"""Jobs with one planted cause each. A function sets up the tables, and returns the job's config."""

from collections.abc import Mapping

from .configs import block, jdbc, job
from .postgres import DATABASE
from .shop import Shop

EVERY_ROW = "true"
SLOW_LOOKUP = """
    import org.apache.seatunnel.api.table.catalog.*;
    import org.apache.seatunnel.api.table.type.*;
    import org.apache.seatunnel.transform.common.SeaTunnelRowAccessor;
    public Column[] getInlineOutputColumns(CatalogTable table) {
      return new Column[] {PhysicalColumn.of("note", BasicType.STRING_TYPE, 40, true, "", "")};
    }
    public Object[] getInlineOutputFieldValues(SeaTunnelRowAccessor row) {
      java.util.concurrent.locks.LockSupport.parkNanos(1000000L);
      return new Object[] {"order " + row.getField(0)};
    }
"""


def slow_source(shop: Shop) -> str:
    shop.add_source("orders", 10_000)
    shop.add_slow_view("priced_orders", "orders")
    shop.add_destination("orders")
    return job(read(shop, "priced_orders"), [insert(shop, "orders")])


def slow_transform(shop: Shop, rows: int = 10_000, **source_settings: object) -> str:
    shop.add_source("orders", rows)
    shop.add_destination("orders")
    settings = {"compile_language": "JAVA", "compile_pattern": "SOURCE_CODE", "source_code": SLOW_LOOKUP}
    transform = block("DynamicCompile", {"source_table_name": "read", "result_table_name": "looked_up", **settings})
    source = read(shop, "orders", result_table_name="read", **source_settings)
    return job(source, [insert(shop, "orders", source_table_name="looked_up")], transform)


def slow_sink(shop: Shop) -> str:
    return copy_orders(shop, 14_000, slow_where=EVERY_ROW)


def rate_limit(shop: Shop) -> str:
    return copy_orders(shop, 20_000, env={"read_limit.rows_per_second": 2_000})


def one_slow_lane_of_four(shop: Shop) -> str:
    """Each lane gets a quarter of the ids. Every row of the last quarter is slow, and one in four of the others."""
    slow_where = "new.id > 45000 or new.id % 4 = 0"
    return copy_orders(shop, 60_000, slow_where, {"parallelism": 4}, partition_column="id", partition_num=4)


def one_slow_table_of_four(shop: Shop) -> str:
    """The tables' rows take turns, and the sink keeps its default `batch_size`."""
    tables = ["orders", "customers", "payments", "items"]
    for table in tables:
        shop.add_destination(table, slow_where=EVERY_ROW if table == "payments" else None)
    source = block("Numbers", {"rows": 56_000, "tables": ",".join(tables)})
    return job(
        source, [jdbc(shop.database, generate_sink_sql=True, database=DATABASE, table="warehouse.${table_name}")]
    )


def one_slow_sink_of_two(shop: Shop) -> str:
    shop.add_source("orders", 14_000)
    shop.add_destination("orders")
    shop.add_destination("audited_orders", slow_where=EVERY_ROW)
    sinks = [insert(shop, table, source_table_name="read") for table in ("orders", "audited_orders")]
    return job(read(shop, "orders", result_table_name="read"), sinks)


def healthy(shop: Shop) -> str:
    """A stream whose rows arrive at about 900 a second in each of two lanes, far fewer than the sink could take."""
    shop.add_destination("orders")
    env = {"job.mode": "STREAMING", "parallelism": 2, "checkpoint.interval": 2_000}
    return job(block("Numbers", {"rows": 10_000, "pause_us": 1_000}), [insert(shop, "orders")], env=env)


def copy_orders(
    shop: Shop,
    rows: int,
    slow_where: str | None = None,
    env: Mapping[str, object] | None = None,
    **source_settings: object,
) -> str:
    shop.add_source("orders", rows)
    shop.add_destination("orders", slow_where)
    return job(read(shop, "orders", **source_settings), [insert(shop, "orders")], env=env)


def read(shop: Shop, table: str, **settings: object) -> str:
    return jdbc(shop.database, query=f"select id, note from shop.{table}", **settings)


def insert(shop: Shop, table: str, **settings: object) -> str:
    return jdbc(shop.database, query=f"insert into warehouse.{table} (id, note) values (?, ?)", **settings)
