"""The checks that need no run: the course's rules, and what a suggestion may not add or lose."""
