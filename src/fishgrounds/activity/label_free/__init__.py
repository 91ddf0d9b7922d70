"""Recognising fishing without labels. No stored model depends on this, so it may change.

`model.py` sends each trip to its way of fishing, after `guess.py` has named any missing gear.
Trawls go to `trawl.py`. For all other gears, `work.py` finds the spells of slow work, and
`hauling`, `ground`, `longline` or `drifting` says what of them, and between them, is fishing.
"""
