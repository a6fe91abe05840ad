"""The one family of exceptions. Each message is a line that says what to change."""


class BirdhmmError(Exception):
    """Something that the user can put right."""


class AudioError(BirdhmmError):
    """A recording holds no audio that can be read."""


class DataError(BirdhmmError):
    """Training data, a table or a label file is missing, malformed or ambiguous."""


class SettingsError(BirdhmmError):
    """An option or a band is impossible or past a limit."""


class ModelError(BirdhmmError):
    """A model file cannot be opened, or does not fit the job."""


class OutputError(BirdhmmError):
    """A result cannot be written, or would replace something of the user's."""
