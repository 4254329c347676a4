"""YAML that builds only plain values, and does not take a ticker for something else."""

import re
from typing import TYPE_CHECKING, Any, ClassVar

import yaml

from aftercast.errors import InputError
from aftercast.parsing import limits
from aftercast.parsing.text import quote

if TYPE_CHECKING:
    _Base = yaml.SafeLoader
else:
    _Base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_TAG = "tag:yaml.org,2002:"
# Narrower than YAML 1.1, where ON, NO and TRUE are booleans, 0700 is 448 and 1:30 is 90.
_PLAIN_VALUES = {
    "bool": (r"true|false|True|False", list("tfTF")),
    "null": (r"~|null|Null|", ["~", "n", "N", ""]),
    "int": (r"[-+]?(?:0|[1-9][0-9]{0,30})", list("-+0123456789")),
    "float": (
        r"[-+]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+][0-9]+|\.inf)|\.nan",
        list("-+0123456789."),
    ),
}


class _Loader(_Base):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [pair for pair in pairs if pair[0] in (_TAG + "timestamp", _TAG + "merge")]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.tag == _TAG + "merge":
                continue
            if key.value in seen:
                problem = f"{quote(key.value)} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            key.tag = _TAG + "str"
        return super().construct_mapping(node, deep)


for _kind, (_pattern, _firsts) in _PLAIN_VALUES.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), _firsts)


def parse_yaml(text: str, origin: str) -> Any:
    try:
        _check_size(text, origin)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{origin} is not valid YAML{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        # PyYAML lets Python's own errors out for an impossible date or a wrongly tagged value.
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} is not valid YAML: {cause}.") from None


def _check_size(text: str, origin: str) -> None:
    """Refuse YAML that is too large or deep before loading it, which could overflow the stack."""
    values = 0
    anchored: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        values += 1
        if isinstance(event, yaml.ScalarEvent):
            limits.check_field(origin, len(event.value))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            if len(opened) > limits.NESTING:
                raise limits.too_deep(origin)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, _ in opened):
                raise limits.too_deep(origin)
            values += anchored.get(event.anchor, 0)
        limits.check(origin, values, limits.DOCUMENT_VALUES, "values")
