"""The first advice, followed to the letter on SeaTunnel 2.3.8, has to be the fix and keep every row."""

from contextlib import ExitStack

import pytest
from harness import slow_jobs
from harness.analyzer import record
from harness.configs import block, job
from harness.trial import Stage, follow_advice, running_servers


@pytest.fixture(scope="module")
def servers(database, tmp_path_factory):
    with running_servers(database, tmp_path_factory.mktemp("servers")) as running:
        yield running


@pytest.mark.parametrize("name", slow_jobs.ALL)
def test_following(name, servers, tmp_path):
    with ExitStack() as resources:
        stage = Stage(servers, tmp_path, 1, resources)
        slow = slow_jobs.ALL[name](stage)
        outcome = follow_advice(slow, stage)
    print(f"{outcome.seconds_before:.1f} s, then {outcome.seconds_after:.1f} s: {outcome.advice['text']}")
    assert outcome.advice["key"] == slow.key
    assert slow.fix is None or slow.fix.shown in outcome.statement_output
    assert len(outcome.rows_before) == slow.rows
    is_the_same = outcome.rows_after == outcome.rows_before
    assert is_the_same


def test_the_statement_names_who_holds_a_lock_in_mysql(servers, tmp_path):
    mysql = servers.mysql
    mysql.add_table("warehouse.orders")
    config = job(block("Numbers", {"rows": 10**6}), [mysql.sink("orders")])
    with mysql.holding("lock tables warehouse.orders read") as holder, servers.engine.running(config, tmp_path) as run:
        (stuck,) = [job for job in record(servers.engine, tmp_path / "dumps", 14) if job["id"] == run.id]
        (advice,) = stuck["advice"]
        assert [line.split()[0] for line in mysql.run(advice["statement"]).splitlines()] == [holder]
