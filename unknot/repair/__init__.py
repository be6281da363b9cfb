"""The smallest change that makes a failing program pass, given as hints."""
