"""The labelling page: a local server on which a person confirms or corrects the model's guesses.

A request passes through these modules in turn:

    access, server    who may ask, and what can be asked
    session           the fleet, its labels and the latest guess
    trips, guess      which trips are offered, in what order; what a model makes of them
    intervals, store  labels of pings as rows of the labels file; that file on disk

The page itself is in `templates/`. It draws each trip with `report/scripts/trackview.js`.
"""
