from datetime import UTC, datetime

import pytest

from unknot.core.errors import InputError
from unknot.core.times import day_comes_first, parse_time

MOMENT = datetime(2024, 2, 1, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-01T14:05:00",
        "2024-02-01 16:05:00 +0200",
        "2024-02-01 14:05:00 UTC",
        "2024/02/01 14:05",
        "2024-2-1 14:05",
        "01.02.2024 14:05",
        "1 Feb 2024, 2:05 pm",
        "01-Feb-24 14:05",
        "Thursday, February 1, 2024 9:05 AM EST",
        "Thu Feb 01 2024 16:05:00 GMT+0200",
        "45323.5868055556",
        "1706796300",
        "1706796300000",
    ],
)
@pytest.mark.parametrize("day_first", [None, True])
def test_ordinary_spellings(text, day_first):
    assert parse_time(text, "it", day_first=day_first) == MOMENT


@pytest.mark.parametrize(
    "column", [["01/02/2024 14:05", "", "13/02/2024"], ["2/1/24 2:05 PM", "2/13/24"]]
)
def test_the_column_settles_day_and_month(column):
    assert parse_time(column[0], "it", day_first=day_comes_first(column)) == MOMENT


def test_a_column_in_both_orders_settles_nothing():
    assert day_comes_first(["13/02/2024", "02/13/2024"]) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2024", "whether the day or the month comes first"),
        ("March 3", "needs a year"),
        ("14:05", "needs a year"),
        ("2024-02-01 14:05 CST", "in place of CST"),
        ("2024-02-30", "write it as in"),
        ("2024-02-01 14:05 +99:00", "write it as in"),
        ("soon", "it is 'soon'; write it as in"),
    ],
)
def test_what_is_unclear_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_time(text, "it")
