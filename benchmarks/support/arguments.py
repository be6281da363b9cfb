"""A benchmark's command line."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter


def parser_for(docstring: str | None) -> ArgumentParser:
    return ArgumentParser(description=docstring, formatter_class=RawDescriptionHelpFormatter)
