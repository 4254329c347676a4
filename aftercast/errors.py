"""Expected failures. Each message gives the cause and the fix, and is shown without a traceback."""

HOW_TO_RESTORE = "Restore a backup into a new home: `aftercast --home NEW_FOLDER restore FILE`."


class AftercastError(Exception):
    """Something the user can put right."""


class InputError(AftercastError):
    """A record, file or setting that cannot be taken as it is."""


class UsageError(AftercastError):
    """Arguments that do not make sense together."""


class DamageError(AftercastError):
    """Stored data that is missing or is not what was written."""
