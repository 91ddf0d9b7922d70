"""Finding tows from speed. Read `finder.py` first, then `evidence`, `speeds` and `handling`.

Stored models rest on this. Their files hold the settings of `TowRules`, and `FEATURES_VERSION`
stands for the code and its few other constants.
"""
