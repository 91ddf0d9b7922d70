"""Telling fishing from everything else that a vessel does at sea."""
