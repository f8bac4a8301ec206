"""Runs every recipe of the docs, as it is written there."""

import json
import re
import shutil
import socket
import subprocess
import textwrap

import pytest
import recipe_files
import yaml
from support import ROOT, STAINTRACE, run, spark_environment

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("*/README.md")), *sorted(ROOT.glob("docs/*.md"))]
# These build the project, test it or measure it. `.ci/run` and `.ci/engine` are where that is done.
BUILDING = ("cargo ", "STAINTRACE_SEEDS=", "mvn ", "java ", ".ci/engine", "./analyze-traces.sh ")
# What a reader has to replace too.
PLACEHOLDERS = {
    "JOB_ID": "orders_sync",
    "hdfs:///": "file://$PWD/hdfs/",
    "/var/log/spark/events": "spark-events",
    "/var/traces": "traces",
    "traces/ --max p99=250ms --min rows": "real-traces/ --max p99=250ms --min rows",
    "events/ --job orders": "spark-events/ --job orders",
}
# Any verdict of `check` shows that the recipe works. The collector gets a free port, and is stopped as Ctrl-C would.
STAND_INS = {
    "staintrace": """
        case $1 in
          check) "$STAINTRACE" "$@" || [ $? -ne 2 ] ;;
          collect) timeout --preserve-status 4 "$STAINTRACE" "$@" --listen "127.0.0.1:$PORT" ;;
          *) "$STAINTRACE" "$@" ;;
        esac""",
    "hdfs": '[ "$1 $2" = "dfs -cat" ] && cat hdfs$3',
    "kubectl": '[ "$1" = logs ] && cat spans/spans.jsonl',
    "spark-submit": '"$SPARK_HOME/bin/spark-submit" --master local[2] --conf spark.ui.enabled=false "$@"',
    "run-pipeline.sh": 'cp -R "$TESTDATA/demo" "$1"',
}


def blocks(page, language):
    fenced = re.findall(rf"^ *```{language}\n(.*?)^ *```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for block in fenced]


def shell_recipes():
    for page in PAGES:
        for number, block in enumerate(blocks(page, "sh"), 1):
            if lines := [line for line in block.splitlines() if not line.startswith(BUILDING)]:
                yield pytest.param("\n".join(lines), id=f"{page.relative_to(ROOT)}-{number}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("files")
    recipe_files.make_all(directory)
    return directory


@pytest.fixture
def shell(tmp_path):
    """Runs a script in `tmp_path/work`, and fails if any of its commands does."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, script in STAND_INS.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    environment = spark_environment(tmp_path)
    environment |= {"PATH": f"{programs}:{environment['PATH']}", "STAINTRACE": STAINTRACE, "PORT": free_port()}
    environment |= {"TESTDATA": str(ROOT / "testdata"), "no_proxy": "*"}

    def run_script(script, **variables):
        for placeholder, value in (PLACEHOLDERS | {":4318": ":$PORT"}).items():
            script = script.replace(placeholder, value)
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script + "\nfor job in $(jobs -p); do wait $job; done"],
            cwd=tmp_path / "work",
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]

    return run_script


@pytest.fixture
def catalog(tmp_path):
    """A collector stands in for one, and keeps what it gets in `tmp_path/catalog`."""
    command = [STAINTRACE, "collect", "--dir", tmp_path / "catalog", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield process.stderr.readline().split()[-1]
        process.terminate()


@pytest.mark.parametrize("recipe", list(shell_recipes()))
def test_a_shell_recipe_runs(recipe, files, shell, catalog, tmp_path):
    shutil.copytree(files, tmp_path / "work", symlinks=True)
    slowest = json.loads(run("report", files / "traces", "--json", "-"))["slowest"][0]

    shell(recipe.replace("TRACE_ID", slowest["trace_id"]), CATALOG=catalog)


def test_the_catalog_recipe_sends_an_event_too_long_for_an_argument(shell, catalog, tmp_path):
    line = recipe_files.demo_lines().decode().splitlines()[0]
    (tmp_path / "work/traces").mkdir(parents=True)
    tables = (re.sub(r"shop\.\w+", f"shop.table_{number}", line) for number in range(1_000))
    (tmp_path / "work/traces/wide.jsonl").write_text("\n".join(tables))
    (recipe,) = (block for block in blocks(ROOT / "docs/other-inputs.md", "sh") if "$CATALOG" in block)

    shell(recipe, CATALOG=catalog)

    (received,) = (tmp_path / "catalog").rglob("*.jsonl")
    start, end = received.read_text().splitlines()
    assert len(end) > 128 << 10
    assert [len(json.loads(event)["outputs"]) for event in (start, end)] == [1_000, 1_000]


def test_the_github_recipe_keeps_each_run_in_a_branch(shell, tmp_path):
    workflow = yaml.safe_load(blocks(ROOT / "docs/ci.md", "yaml")[0])
    steps = [step["run"] for step in workflow["jobs"]["performance"]["steps"] if "run" in step]
    (tmp_path / "work").mkdir()
    shell("""
        git init --quiet --bare ../origin
        git init --quiet --initial-branch main && cp ../bin/run-pipeline.sh . && git add .
        git -c user.name=test -c user.email=test@localhost commit --quiet --message start
        git push --quiet ../origin main""")

    for run_id in ("1", "2"):
        shutil.rmtree(tmp_path / "work")
        (tmp_path / "work").mkdir()
        shell("git clone --quiet --branch main ../origin .")
        for step in steps:
            shell(step, GITHUB_SHA=run_id * 40, GITHUB_RUN_ID=run_id, GITHUB_STEP_SUMMARY=str(tmp_path / "step.md"))

    command = ["git", "-C", tmp_path / "origin", "ls-tree", "--name-only", "performance-history"]
    assert subprocess.check_output(command, text=True).split() == ["1.summary", "2.summary"]
    assert (tmp_path / "step.md").read_text() and (tmp_path / "work/report.html").exists()


def test_the_gitlab_recipe_leaves_its_artifacts(files, shell, tmp_path):
    job = yaml.safe_load(blocks(ROOT / "docs/ci.md", "yaml")[1])["latency"]
    (tmp_path / "work").mkdir()
    for path in (files / "main.summary", tmp_path / "bin/run-pipeline.sh"):
        shutil.copy(path, tmp_path / "work")

    shell("\n".join(job["script"]))

    artifacts = [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]]
    assert all((tmp_path / "work" / name).exists() for name in artifacts)
