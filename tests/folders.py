"""Comparing output folders."""

from hashlib import sha256


def files_in(folder):
    """A digest of each file, by name."""
    return {path.name: sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}
