"""The models of the published trawl study."""
