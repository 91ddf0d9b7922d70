"""Argument parsing and progress. Heavy libraries are imported only when a command runs."""
