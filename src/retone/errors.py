"""Errors that are the user's to mend. Each message is one line and names its cause."""


class RetoneError(Exception):
    """The base of every error that retone raises on purpose."""


class InputError(RetoneError, ValueError):
    """A text, option or file that retone cannot take."""


class ModelError(RetoneError):
    """A model that cannot be fetched, read or stored."""
