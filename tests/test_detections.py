from datetime import UTC, datetime, timedelta, timezone

import pandas as pd

from birdhmm.detections import COLUMNS, detection_rows, detection_table
from birdhmm.span import Span

SPAN = Span(61.23456, 62.0, "NA", 1999.6, 4000.2, 0.87654)


def test_rows_have_the_fixed_columns_and_clock_time_past_midnight():
    start = datetime(2026, 5, 1, 23, 59, tzinfo=timezone(timedelta(hours=2)))
    assert ",".join(COLUMNS) == "file,start_s,end_s,low_hz,high_hz,species,confidence,timestamp"
    assert detection_rows("a.wav", [SPAN], start) == [
        ("a.wav", 61.235, 62.0, 2000, 4000, "NA", 0.8765, "2026-05-02T00:00:01.235+02:00")
    ]


def test_table_has_the_same_types_when_empty():
    rows = detection_rows("a", [SPAN], datetime(2026, 5, 1)) + detection_rows("b", [SPAN], None)
    table = detection_table(rows)
    assert table.timestamp[0] == pd.Timestamp("2026-05-01 00:01:01.235")
    assert table.timestamp.isna().tolist() == [False, True]
    assert table.species.tolist() == ["NA", "NA"]
    assert [t.kind for t in detection_table([]).dtypes] == [t.kind for t in table.dtypes]


def test_table_invents_no_zone():
    starts = datetime(2026, 5, 1), datetime(2026, 5, 1, tzinfo=UTC)
    table = detection_table(row for start in starts for row in detection_rows("a", [SPAN], start))
    assert [time.tzinfo for time in table.timestamp] == [None, UTC]
