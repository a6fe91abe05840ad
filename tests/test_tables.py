import csv
import io
import random

import pytest

from birdhmm.tables import cell_text, format_csv, printable, text_cell


@pytest.mark.parametrize("text", ["=1+1", "+49", "-", "@SUM(A1)", " =x", "\tx", '"=1"'])
def test_formula_like_text_is_guarded(text):
    assert text_cell(text) == "'" + text


def test_only_text_is_guarded():
    text = format_csv(["name", "score"], [["-a", -1.5], ["Parus major", None]])
    assert text == "name,score\n'-a,-1.5\nParus major,\n"


def test_any_text_survives_a_csv_round_trip():
    rng = random.Random(0)
    rows = [
        ["".join(rng.choices("'\"=-@+ \t\r\n,;aé", k=rng.randrange(5))) for _ in range(2)]
        for _ in range(500)
    ]
    _, *cells = csv.reader(io.StringIO(format_csv(["a", "b"], rows), newline=""))
    assert [[cell_text(cell) for cell in row] for row in cells] == rows
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in cells for cell in row)


def test_terminal_codes_are_spelt_out_and_scripts_are_kept():
    assert printable("a\x1b[2J\n\u202e\udcffシジュウカラ") == r"a\x1b[2J\n\u202e\udcffシジュウカラ"
