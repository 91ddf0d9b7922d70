"""Fishing effort maps from vessel positions, and CPUE forecasts from catch and ocean data."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use, which keeps `--help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
