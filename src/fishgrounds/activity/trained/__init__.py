"""Our trained model: its features, its trees, its training and its file."""
