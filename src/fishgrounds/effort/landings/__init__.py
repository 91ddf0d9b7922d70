"""Landings, and the fishing that produced them."""
