"""What the user is told when a Graphiti client fails."""

from resources.redaction import redact

_LONGEST_CAUSE = 300


def cause_of(error: BaseException | str, secret: str | None) -> str:
    """Put a driver's error in one short sentence, without the secret."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = "no answer in time" if isinstance(error, TimeoutError) else str(error)
    text = redact(text.replace(secret, "[secret]") if secret else text)
    return (" ".join(text.split())[:_LONGEST_CAUSE].rstrip(".") or type(error).__name__) + "."
