"""Calls a definer that is written in Python."""

from .api import Invalid, Json, Node
from .dispatch import resolve


def define(definer: str, tree: Json, scope: Json) -> object:
    faults: list[str] = []
    top = Node(tree, faults)
    spec = None
    try:
        spec = resolve(definer)(top, scope)
    except Invalid as fault:
        top.refuse(str(fault))
    if faults:
        raise Invalid("\n".join(dict.fromkeys(faults)))
    return spec
