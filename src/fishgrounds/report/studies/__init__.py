"""The reports of the reproduced studies: our results beside the published ones."""
