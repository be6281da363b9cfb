"""Running versions of a program: many at a time, and against more than the tests."""
