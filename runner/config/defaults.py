"""`${default:}` in YAML: the value that the node's `_target_` declares, so that it stands once."""

import inspect
from collections.abc import Mapping
from typing import Any

from hydra.utils import get_object
from omegaconf import Node, OmegaConf

PLACEHOLDER = "${default:}"


def declared_default(_node_: Node, _root_: Any) -> Any:
    owner, keys = _node_._get_full_key(None), list[str]()
    while not (keys and (target := OmegaConf.select(_root_, f"{owner}._target_"))):
        if not owner:
            raise ValueError("${default:} stands in no node with a _target_")
        owner, _, key = owner.rpartition(".")
        keys.insert(0, key)
    parameter = inspect.signature(get_object(target)).parameters.get(keys[0])
    if parameter is None or parameter.default is parameter.empty:
        raise ValueError(f"{target} has no default for '{keys[0]}'")
    value = parameter.default
    for key in keys[1:]:
        value = value[key] if isinstance(value, Mapping) else getattr(value, key)
    return list(value) if isinstance(value, tuple) else value
