"""Arrays as fields of stored models. The JSON holds their names, and one safetensors file their numbers."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from ..arrays import Arrays
from ..models.base import Frozen

Codes = NDArray[np.int32]


def _shelved(array: NDArray[Any], info: SerializationInfo[Arrays]) -> str:
    name = str(len(info.context))
    info.context[name] = array
    return name


def _fetched(value: NDArray[Any] | str, info: ValidationInfo[Arrays]) -> NDArray[Any]:
    if not isinstance(value, str):
        return value
    if value not in info.context:
        raise ValueError(f"there is no array {value}")
    return info.context[value]


Array = Annotated[NDArray[Any], PlainValidator(_fetched), PlainSerializer(_shelved)]


class Eager(Frozen):
    """For models that threads make: pydantic's building on first use is not safe among them."""

    model_config = ConfigDict(defer_build=False)
