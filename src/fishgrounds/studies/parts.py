"""The parts that a study's rows are split into, as split.csv names them."""

TRAIN = "train"
VALIDATION = "validation"
INTERNAL_TEST = "internal test"
TEST = "test"
