"""DuckDB's part of the peer: python fleet-totals.py prepare|totals|totals-once SOURCE TARGET"""
import sys
import time

import duckdb

task, source, target = sys.argv[1:]
start = time.perf_counter()
if task == "prepare":
    # As a vendor would deliver them: real timestamps, compressed, in row groups.
    duckdb.sql(f"""
        COPY (SELECT * REPLACE (started_at::TIMESTAMP AS started_at) FROM '{source}/simulated-trips.parquet')
        TO '{target}'""")
else:
    # The same totals that tauscore needs: both windows, and the halves of the second.
    trips = f"'{source}/trips.parquet'"
    if task == "totals-once":
        trips = f"(SELECT DISTINCT ON (driver, trip) * FROM {trips})"
    periods = {"": "day >= 0", "previous_": "day < 0", "half_": "day >= 0 AND day // 7 % 2 = 0"}
    columns = ["km", "speeding_km", "harsh_brakes", "phone_minutes", "sharp_turns"]
    sums = ", ".join(
        f"sum({column}::DOUBLE) FILTER ({within}) AS {prefix}{column}"
        for prefix, within in periods.items()
        for column in columns
    )
    duckdb.sql(f"""
        COPY (
            SELECT * FROM '{source}/simulated-policies.parquet' LEFT JOIN (
                SELECT driver, {sums}
                FROM (SELECT *, started_at::DATE - DATE '2026-04-02' AS day FROM {trips})
                WHERE day BETWEEN -90 AND 89 GROUP BY driver
            ) USING (driver)
        ) TO '{target}'""")
print(time.perf_counter() - start)
