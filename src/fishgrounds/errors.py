"""The errors that are raised on purpose. The command line shows them without a traceback."""


class FishgroundsError(Exception):
    """Base class. The message names the file, the place, the cause and the fix."""


class InputError(FishgroundsError):
    """A file, table or option cannot be used as given."""


class FitError(FishgroundsError):
    """A model could not be fitted to the data, so there is no result."""


class OutputError(FishgroundsError):
    """Results could not be written. Earlier results are intact."""
