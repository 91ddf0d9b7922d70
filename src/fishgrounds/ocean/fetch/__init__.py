"""Download ocean data, reduced to 1 degree monthly means as it arrives."""
