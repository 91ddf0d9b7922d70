"""From files of positions to clean tracks with ports, trips and gaps."""
