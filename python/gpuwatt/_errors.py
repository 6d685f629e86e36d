class GpuwattError(Exception):
    """The library or the command refused, or failed. A missing reading is never one of these."""


class GpuwattWarning(UserWarning):
    """A reason to doubt a figure."""
