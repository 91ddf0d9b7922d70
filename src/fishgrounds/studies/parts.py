"""The parts that a study's rows are split into, as split.csv names them."""

TRAIN, VALIDATION, INTERNAL_TEST, TEST = "train", "validation", "internal test", "test"
