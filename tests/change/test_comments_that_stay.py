import pytest

from unknot.change.comment_fates import without_stale_comments

FLAG = "found = False\nfor x in xs:\n    if x > 9:\n        found = True\n"
ANY = "found = any(x > 9 for x in xs)\n"


@pytest.mark.parametrize(
    ("comment", "before", "after", "stays"),
    [
        ("# Top row", FLAG, ANY, True),
        ("# nothing so far", FLAG, ANY, False),
        ("# Assume that all are small", FLAG, ANY, False),
        ("# Initialise the row", "row = [None for _ in range(n)]\n", "row = [None] * n\n", True),
        ("# Loop n times", "row = [None for _ in range(n)]\n", "row = [None] * n\n", False),
    ],
)
def test_a_heading_stays_for_as_long_as_it_is_true(comment, before, after, stays):
    head = f"n = 3\n{comment}\n"
    assert (comment in without_stale_comments(head + before, head + after)) == stays
