"""Finding tows from speed. Stored models rest on this, so each constant is in `TowRules`."""
