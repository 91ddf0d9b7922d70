"""The labelling page: a local server on which a person confirms or corrects the model's guesses."""
