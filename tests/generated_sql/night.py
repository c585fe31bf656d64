#!/usr/bin/env python3
"""What a quiet night costs on Trino's Hive catalog, with one year of partitions and with ten.

Needs TRINO_URL, and the binary in ROTA. A second binary in BASELINE runs the same nights.
"""

import os
import re
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import cost
from cost import HERE, ROUNDS, Query, cpu, daemon, load, measure, rota, sql

SHAPES = ["by_partition", "by_paid", "edited"]
BYTES = {"B": 1, "kB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}
FIRST_NIGHT = date(2025, 12, 31) - timedelta(ROUNDS + 1)
DAY = "date(date_parse(ds, '%Y%m%d'))"
# One line in fifty is paid a day before its partition.
COLUMNS = f"""
    CAST(ds AS bigint) * 100000 + row_number() OVER (PARTITION BY ds) id, suppkey, shipmode, price,
    discount, {DAY} - INTERVAL '1' DAY * if(suppkey % 50 = 0, 1, 0) paid, {DAY} updated, ds"""


def add_days(first: date, last: date) -> None:
    sql(f"""
        INSERT INTO rota_bench.nightly SELECT {COLUMNS} FROM rota_bench.line
        WHERE ds BETWEEN '{first:%Y%m%d}' AND '{last:%Y%m%d}'""")


def fill(years: int) -> None:
    """The six million lines are in the last year. Each earlier day has a hundred."""
    sql(f"""
        DROP TABLE IF EXISTS rota_bench.nightly;
        CREATE TABLE rota_bench.nightly WITH (partitioned_by = ARRAY['ds'])
        AS SELECT {COLUMNS} FROM rota_bench.line WITH NO DATA;
        CREATE OR REPLACE VIEW rota_bench.nightly_edited AS TABLE rota_bench.nightly""")
    new_year = date(2025, 1, 1)
    for step in range(0, 365, 100):
        last = min(new_year + timedelta(step + 99), FIRST_NIGHT - timedelta(1))
        add_days(new_year + timedelta(step), last)
    earlier = 365 * (years - 1)
    for step in range(1, earlier + 1, 100):
        sql(f"""
            INSERT INTO rota_bench.nightly SELECT {COLUMNS} FROM (
              SELECT suppkey, shipmode, price, discount,
                date_format(DATE '{new_year}' - INTERVAL '1' DAY * back, '%Y%m%d') ds
              FROM (SELECT * FROM rota_bench.line WHERE ds = '20250101' LIMIT 100),
                UNNEST(sequence({step}, {min(step + 99, earlier)})) AS days (back))""")


def megabytes(query: Query) -> float:
    size = query["queryStats"]["physicalInputDataSize"]
    amount, unit = re.findall(r"([\d.]+)(\w+)", size)[0]
    return float(amount) * BYTES[unit] / BYTES["MB"]


def publish(name: str) -> None:
    sql(f"DROP SCHEMA IF EXISTS rota_{name} CASCADE")
    text = (HERE / "night.template").read_text()
    text = text.replace("RESULTS", f"rota_{name}").replace("START", str(FIRST_NIGHT))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rota.yaml").write_text(text)
        rota("apply", folder, "--yes")


def nights(years: int, binaries: dict[str, str]) -> None:
    with ExitStack() as stack:
        logins = {}
        for name, cost.ROTA in binaries.items():
            stack.enter_context(daemon("hive"))
            logins[name] = {key: os.environ[key] for key in ("ROTA_URL", "ROTA_TOKEN")}
            if len(logins) == 1:
                load("hive")
                fill(years)
            publish(name)
        figures = defaultdict(list)
        for night in range(ROUNDS + 2):
            day = FIRST_NIGHT + timedelta(night)
            add_days(day, day)
            for name in sorted(binaries, reverse=night % 2 == 1):
                cost.ROTA = binaries[name]
                os.environ.update(logins[name])
                rota("report", "bench/night/load", "success", "--date", str(day))
                for shape in SHAPES:
                    started, tasks = time.monotonic(), f"bench/night/{shape}*"
                    steps = measure(
                        "backfill", tasks, "--date", str(day), "--yes", "--wait"
                    )
                    sent = [query for own in steps.values() for query in own]
                    row = (
                        sum(map(cpu, sent)),
                        sum(map(megabytes, sent)),
                        time.monotonic() - started,
                        len(sent),
                    )
                    figures[shape, name, "first" if night == 0 else "quiet"].extend(
                        [row] * (night != 1)
                    )
    for (shape, name, kind), rows in sorted(figures.items()):
        ms, size, seconds, count = (median(column) for column in zip(*rows))
        print(
            f"{years} years, {shape}, {name}, {kind} night: {ms:.0f} ms of CPU, "
            f"{size:.2f} MB read, {seconds:.1f} s, {count:.0f} statements",
            flush=True,
        )


def main() -> None:
    binaries = {"ours": cost.ROTA}
    if "BASELINE" in os.environ:
        binaries["baseline"] = os.environ["BASELINE"]
    for years in os.environ.get("YEARS", "1 10").split():
        nights(int(years), binaries)


if __name__ == "__main__":
    main()
