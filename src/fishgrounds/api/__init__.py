"""The public functions: each reads its inputs, runs one job and, given `out`, writes its files."""
