"""From a path or standard input to bytes, and from bytes to text in whatever encoding."""

import codecs
import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from aftercast.errors import InputError, UsageError
from aftercast.intake import limits


@dataclass(frozen=True)
class Content:
    """A file's bytes, and its name for messages."""

    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


# The path "-" is standard input.
Source = str | Path | Content
STDIN = "standard input"

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1255", "cp1256"]
_SAMPLE = 200_000
_FENCE = re.compile(r"\s*```[\w+-]*[ ]*\n")


def load(source: Source, limit: int = limits.FILE_BYTES) -> Content:
    """Read a source whole, but never more of it than `limit` bytes."""
    if isinstance(source, Content):
        content = source
    elif str(source) == "-":
        content = Content(STDIN, sys.stdin.buffer.read(limit + 1))
    else:
        content = _read_file(Path(source), limit)
    limits.check_bytes(content.name, len(content.data), limit)
    return content


def _read_file(path: Path, limit: int) -> Content:
    # A name in another encoding than the system's holds surrogates, which cannot be stored.
    name = path.name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    try:
        size = path.stat().st_size
        limits.check_bytes(name, size, limit)
        with path.open("rb") as file:
            # A pipe has no size to go by.
            return Content(name, file.read() if size else file.read(limit + 1))
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise InputError(f"Cannot read {path}: {cause}.") from None


def read_text(
    source: Source, encoding: str | None = None, limit: int = limits.DOCUMENT_BYTES
) -> str:
    return decode(load(source, limit), encoding)[0]


def decode(content: Content, encoding: str | None = None) -> tuple[str, str]:
    """The text, with composed accents and Unix line ends, and how it was encoded."""
    try:
        text, described = (
            (content.data.decode(encoding), encoding) if encoding else _detect(content)
        )
    except LookupError:
        raise UsageError(f"--encoding {encoding} is not a known encoding. Try cp1252.") from None
    except UnicodeError as error:
        tried = encoding or getattr(error, "encoding", "readable")
        raise InputError(
            f"{content.name} is not {tried} text throughout. Save it again as UTF-8."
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


def _detect(content: Content) -> tuple[str, str]:
    data = content.data
    for mark, name in _MARKS:
        if data.startswith(mark):
            return data.decode(name), name.upper()
    head = data[:4096]
    for name, high, low in (("le", head[1::2], head[::2]), ("be", head[::2], head[1::2])):
        if high.count(0) > len(high) / 3 and low.count(0) < len(low) / 10:
            return data.decode(f"utf-16-{name}"), "UTF-16"
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", head)) > max(4, len(head) / 20):
        raise InputError(f"{content.name} is not a text file. Export it as CSV, xlsx or JSON.")
    try:
        return data.decode("utf-8"), "UTF-8"
    except UnicodeDecodeError:
        return _decode_legacy(data)


def _decode_legacy(data: bytes) -> tuple[str, str]:
    escaped = data.decode("utf-8", "surrogateescape")
    unusual = "\n".join(line for line in escaped.split("\n") if not line.isascii())[:_SAMPLE]
    stray = len(re.findall("[\udc80-\udcff]", unusual))
    if data.startswith(codecs.BOM_UTF8) or len(re.findall("[^\0-\x7f]", unusual)) >= 3 * stray:
        western = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}
        return escaped.translate(western), "UTF-8 mixed with cp1252"
    name = _guess_code_page(unusual.encode("utf-8", "surrogateescape"))
    return data.decode(name, "replace"), f"{name} (a guess: --encoding says otherwise)"


def _guess_code_page(sample: bytes) -> str:
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    # Western accents come singly or in pairs. Detectors mistake a few of them for anything.
    if sum(run for run in runs if run > 2) > sum(runs) / 3:
        from charset_normalizer import from_bytes

        words = b" ".join(re.findall(rb"[\x80-\xff][\x40-\xff ]*", sample))
        best = from_bytes(words, cp_isolation=_OTHER_SCRIPTS).best()
        if best:
            return best.encoding
    # Where the old Mac code page has its accents, the Windows one has gaps and rare signs.
    mac = re.search(rb"[\x81\x8d\x8f\x90\x9d]|[a-z][\x87-\x8a\x8e\x9f]", sample)
    return "mac_roman" if mac else "cp1252"


def quote(value: object) -> str:
    """A value as a message shows it: short, and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:39] + "…")
