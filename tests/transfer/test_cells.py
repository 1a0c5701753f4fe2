import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from cortexdb import Problem
from cortexdb.transfer.readers.cells import Cells


def read(text):
    return list(Cells(enumerate(io.StringIO(text), 1), ",", 2))


@given(st.lists(st.lists(st.text('ab",\n'), min_size=2, max_size=2)))
def test_what_is_written_as_csv_is_read_back(rows):
    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(rows)
    assert [cells for _, cells in read(file.getvalue())] == [[c.strip() for c in r] for r in rows]


@given(st.lists(st.text('ab", ', max_size=6)))
def test_no_line_is_lost_without_being_named(lines):
    spanned = 0
    for row in read("".join(f"x{line}x\n" for line in lines)):
        if isinstance(row, Problem):
            numbers = [int(word) for word in row.place.split() if word.isdigit()]
            spanned += numbers[-1] - numbers[0] + 1
        else:
            spanned += 1 + "".join(row[1]).count("\n")
    assert spanned == len(lines)
