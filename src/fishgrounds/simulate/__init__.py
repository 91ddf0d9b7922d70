"""Simulated fleets, stocks and oceans, for the demo and for tests."""
