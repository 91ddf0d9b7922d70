"""The ICES VMS and logbook data call.

benthis   the width of a gear, and the seabed that it sweeps
columns   what both tables say of metiers and vessels
pieces    each step of fishing, cut by c-square
seabed    layers of habitat and depth
"""
