"""Reading a file or standard input, and decoding it as UTF-8, UTF-16 or Windows-1252."""

import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from aftercast.errors import InputError, UsageError
from aftercast.parsing import limits


@dataclass(frozen=True)
class InputFile:
    """A file's bytes, and its name for messages."""

    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


# The path "-" is standard input.
Source = str | Path | InputFile

# More code pages would each claim a Western file that has a single accent.
_ENCODINGS = {
    "ascii": "UTF-8",
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16",
    "utf_16_be": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "cp1252 (a guess: --encoding says otherwise)",
}
# The library's default refuses a short text with a few signs in it. Binary data scores higher.
_MOST_NOISE = 2.5
_FENCE = re.compile(r"\s*```[\w+-]*[ ]*\n")


def load(source: Source, limit: int = limits.FILE_BYTES) -> InputFile:
    """Read a source whole, but never more of it than `limit` bytes."""
    if isinstance(source, InputFile):
        content = source
    elif str(source) == "-":
        content = InputFile("standard input", sys.stdin.buffer.read(limit + 1))
    else:
        content = _read_file(Path(source), limit)
    limits.check_bytes(content.name, len(content.data), limit)
    return content


def _read_file(path: Path, limit: int) -> InputFile:
    # A name in another encoding than the system's holds surrogates, which cannot be stored.
    name = path.name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    try:
        size = path.stat().st_size
        limits.check_bytes(name, size, limit)
        with path.open("rb") as file:
            # A pipe has no size to go by.
            return InputFile(name, file.read() if size else file.read(limit + 1))
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"Cannot read {path}: {cause}.") from None


def read_text(source: Source) -> str:
    return decode(load(source, limits.DOCUMENT_BYTES))[0]


def decode(content: InputFile, encoding: str | None = None) -> tuple[str, str]:
    """Decode a file, with composed accents and Unix line ends. Also name its encoding."""
    try:
        text, described = (content.data.decode(encoding), encoding) if encoding else detect(content)
    except LookupError:
        raise UsageError(f"--encoding {encoding} is not a known encoding. Try cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"{content.name} is not {encoding} text throughout. Save it again as UTF-8."
        ) from None
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\r" in text:
        # Python's csv module on Windows is often made to write two carriage returns.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return _unfence(unicodedata.normalize("NFC", text)), described


def _unfence(text: str) -> str:
    """Drop the code fence that comes along from a chat or a README, keeping line numbers."""
    opening = _FENCE.match(text)
    if not opening:
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


def detect(content: InputFile) -> tuple[str, str]:
    """Decode bytes of an unknown encoding. Return the text as it is, and the encoding's name."""
    from charset_normalizer import from_bytes

    # UTF-16 and 32 have a NUL in each line end. Any other text could be misread as Chinese in them.
    wide = b"\0" in content.data
    possible = [name for name in _ENCODINGS if wide or not name.startswith(("utf_16", "utf_32"))]
    match = from_bytes(
        content.data, cp_isolation=possible, threshold=_MOST_NOISE, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(
            f"{content.name} is not a text file. Export it as CSV, xlsx or JSON, "
            "or save it again as UTF-8."
        )
    return str(match), _ENCODINGS[match.encoding]


def quote(value: object) -> str:
    """Quote a value for a message: shortened, and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:39] + "…")
