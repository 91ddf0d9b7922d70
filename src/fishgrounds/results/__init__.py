"""What the public functions return: plain objects that pickle, save and show themselves."""
