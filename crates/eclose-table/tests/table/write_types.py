"""Writes types.parquet with pyarrow: each type of column, each codec and two groups of rows."""

from datetime import date, datetime, time
from decimal import Decimal
from itertools import cycle

import pyarrow as pa  # type: ignore
import pyarrow.parquet as pq  # type: ignore

STAMPS = ["2024-01-31T12:30:00.250Z", "1969-12-31T23:00:00Z"]
COLUMNS = {
    "int": pa.array([-1, None, 300], pa.int16()),
    "unsigned": pa.array([4_000_000_000, 1, None], pa.uint32()),
    "float32": pa.array([0.3, None, 1.234], pa.float32()),
    "float16": pa.array([0.5, -2, None], pa.float32()).cast(pa.float16()),
    "double": pa.array([1e-7, float("nan"), float("inf")]),
    "decimal": pa.array([Decimal("-0.05"), Decimal("1.234"), None]),
    "flag": pa.array([True, None, False]),
    "dictionary": pa.array(["b", "é", None]).dictionary_encode(),
    "day": pa.array([date(1955, 11, 22), None, date(2024, 2, 29)]),
    "stamp": pa.array(
        [*map(datetime.fromisoformat, STAMPS), None], pa.timestamp("ns", "UTC")
    ),
    "clock": pa.array([time(5, 30), None, time(23, 59, 59)]),
    "tools": pa.array([["R", "Power BI"], [], ["R"]]),
    "place": pa.array([{"town": "Ely"}, None, {"town": "Rye"}]),
}
CODECS = ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]

pq.write_table(
    pa.table(COLUMNS),
    "types.parquet",
    compression=dict(zip(COLUMNS, cycle(CODECS))),
    row_group_size=2,
    store_schema=False,
    write_statistics=False,
)
