"""Optional parts of the product, and what to say when one is not installed."""

from importlib.util import find_spec

from aftercast.errors import AftercastError


def require_extra(extra: str, needed_by: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise AftercastError(
            f"{needed_by} needs the `{extra}` extra. Install Aftercast again as "
            f"`aftercast[{extra}]`; from its source folder: pip install '.[{extra}]'"
        )
