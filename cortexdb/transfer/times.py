"""Read a time as people and other programs spell it, and never guess between day and month."""

import re
import warnings
from contextlib import suppress
from datetime import datetime

from dateutil import parser

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.store.models import to_datetime

_NUMBER = re.compile(r"\d{5}(?:\.\d+)?|\d{9,13}(?:\.\d+)?")
# A spreadsheet counts days from the end of 1899.
_SPREADSHEET_EPOCH = -25569 * 86400
_DAY_FIRST = re.compile(r"\d\d?\.\s?\d\d?\.")  # Wherever dots are used, the day leads.


def read_time(value: object, day_first: bool | None) -> datetime:
    text = str(value).strip()
    with suppress(InputError):
        return to_datetime(arguments.timestamp("at", text))
    if _NUMBER.fullmatch(text):
        number = float(text)
        seconds = (
            number * 86400 + _SPREADSHEET_EPOCH
            if number < 1e5
            else number / 1000
            if number > 1e11
            else number
        )
        return to_datetime(seconds)
    is_year_first = re.match(r"\d{4}\D", text)
    orders = (
        [False]
        if is_year_first
        else [True]
        if _DAY_FIRST.match(text)
        else [True, False]
        if day_first is None
        else [day_first]
    )
    try:
        with warnings.catch_warnings(action="error"):  # An unknown time zone is only a warning.
            readings = [
                {
                    parser.parse(text[:100], default, dayfirst=order)
                    for default in (datetime(2001, 1, 1), datetime(2002, 3, 2))
                }
                for order in orders
            ]
        if any(len(found) > 1 for found in readings):
            raise ValueError  # Some of it came from the default.
        moments = {arguments.timestamp("at", found.pop()) for found in readings}
    except (ValueError, ArithmeticError, Warning):
        raise InputError(
            f"The date {text[:40]!a} cannot be read. Write it as 2026-07-09."
        ) from None
    if len(moments) > 1:
        raise InputError(f"The date {text!a} is ambiguous. Use --day-first or --month-first.")
    return to_datetime(moments.pop())
