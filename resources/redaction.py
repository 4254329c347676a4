"""Keeping secrets out of messages and logs."""

import logging
from urllib.parse import quote


class _Redactor(logging.Filter):
    """httpx logs every URL, and some services put the secret in it."""

    def __init__(self) -> None:
        super().__init__()
        self.secrets: frozenset[str] = frozenset()

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = redact(record.getMessage()), None
        return True


_REDACTOR = _Redactor()
logging.getLogger("httpx").addFilter(_REDACTOR)


def keep_secret(secret: str) -> None:
    """Have `redact` and the httpx log hide this value from now on."""
    if secret:
        _REDACTOR.secrets |= {secret, quote(secret, safe=""), quote(secret, safe=":")}


def redact(text: str) -> str:
    for secret in sorted(_REDACTOR.secrets, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text
