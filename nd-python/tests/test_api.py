"""The public API is what `api/nd4py.txt` records. `UPDATE_EXPECT=1` rewrites that."""

import dataclasses
import inspect
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import nd4py
import nd4py.spark
from golden import ROOT
from nd4py import _options

SNAPSHOT = ROOT / "api/nd4py.txt"
SPECIAL = {"__contains__", "__getitem__", "__iter__", "__len__", "__setitem__"}
# Only the package makes these, so their constructors are private.
NOT_CONSTRUCTED = {"Batches", "Evaluation", "Page", "Params", "Session"}
OPTIONS = ["TrustOptions", "OpenOptions", "ReadOptions", "OnnxOptions", "ConvertOptions", "SaveOptions", "InputOptions"]


def is_ours(item: Any) -> bool:
    return str(item.__module__).startswith("nd4py")


def signature(function: Any) -> str:
    """With the annotations as they are written."""
    return str(inspect.signature(function)).translate(str.maketrans("", "", "'\""))


def members(cls: Any) -> dict[str, Any]:
    """Those that our classes define, inherited or not."""
    found: dict[str, Any] = {}
    for owner in filter(is_ours, reversed(cls.__mro__)):
        found.update(inspect.get_annotations(owner))
        if not dataclasses.is_dataclass(owner) and not issubclass(owner, tuple):
            found.update(vars(owner))
    special = SPECIAL if cls.__name__ in NOT_CONSTRUCTED else SPECIAL | {"__init__"}
    return {name: found[name] for name in sorted(found) if not name.startswith("_") or name in special}


def lines_of_class(name: str, cls: Any) -> Iterator[str]:
    bases = [base.__name__ for base in cls.__mro__[1:-1] if base.__name__ in nd4py.__all__ or not is_ours(base)]
    yield f"class {name}({next(iter(bases), '')})".replace("(ABC)", "").replace("()", "")
    for member_name, member in members(cls).items():
        if isinstance(member, property):
            yield f"{name}.{member_name}{' (can be set)' if member.fset else ''}"
        elif isinstance(member, classmethod) or inspect.isfunction(member):
            yield f"{name}.{member_name}{signature(getattr(cls, member_name))}"
        else:
            yield f"{name}.{member_name}"


def lines() -> Iterator[str]:
    for name in sorted(nd4py.__all__):
        item = getattr(nd4py, name)
        if inspect.isclass(item):
            yield from lines_of_class(name, item)
        else:
            yield name + signature(item) if callable(item) else name
    yield from (f"spark.{name}{signature(getattr(nd4py.spark, name))}" for name in nd4py.spark.__all__)
    for name in OPTIONS:
        yield from (f"{name}: {key}" for key in sorted(getattr(_options, name).__annotations__))


def test_the_api_is_as_recorded() -> None:
    listing = "".join(f"{line}\n" for line in lines())
    if os.environ.get("UPDATE_EXPECT"):
        SNAPSHOT.write_text(listing, encoding="utf-8")
    assert listing.splitlines() == SNAPSHOT.read_text(encoding="utf-8").splitlines()


def test_every_public_item_has_a_docstring() -> None:
    items = {name: getattr(nd4py, name) for name in nd4py.__all__ if name != "__version__"}
    for name, cls in list(items.items()):
        for member_name, member in members(cls).items() if inspect.isclass(cls) else ():
            is_code = isinstance(member, property | cached_property | classmethod) or inspect.isfunction(member)
            if is_code and not member_name.startswith("_"):
                items[f"{name}.{member_name}"] = member
    assert [name for name, item in items.items() if not item.__doc__] == []
