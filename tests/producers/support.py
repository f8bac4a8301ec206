"""Tests with the real producers and platforms. STAINTRACE names the binary."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAINTRACE = os.environ.get("STAINTRACE", str(ROOT / "target/debug/staintrace"))


def run(*arguments):
    done = subprocess.run([STAINTRACE, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def report(*arguments):
    return json.loads(run("report", "--json", "-", *arguments))


def nearest_rank(values, part):
    return sorted(values)[math.ceil(len(values) * part) - 1]


def spark_environment(directory):
    """On loopback, and with everything that Spark writes kept in `directory`."""
    import pyspark

    home = directory / "spark-home"
    home.mkdir(exist_ok=True)
    for part in ("bin", "jars", "python"):
        if not (home / part).exists():
            (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    (home / "RELEASE").touch()
    return os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
    }


def spark_submit(directory, *arguments, expected_code=0):
    environment = spark_environment(directory)
    command = [directory / "spark-home/bin/spark-submit", "--conf", "spark.ui.enabled=false", *arguments]
    done = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == expected_code, (done.stdout + done.stderr)[-6000:]
    return done
