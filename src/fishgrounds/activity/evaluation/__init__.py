"""Scoring models on labels that they were not trained on."""
