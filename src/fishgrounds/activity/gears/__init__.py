"""Recognising a vessel's family of gear from its track."""
