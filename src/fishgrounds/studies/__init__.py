"""The published studies' own protocols, run on the user's data."""
