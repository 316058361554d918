"""The base of every model that describes an answer, and helpers for its fields.

Handlers return plain JSON, which is not passed through these models. A test holds a real answer of every route against
its model, and fails on a key that is missing or not described.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Time = Annotated[float, Field(description="Unix seconds.")]


class Answer(BaseModel):
    # The docstring under a field becomes its description. Nothing is built until the description is first asked for.
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


def one_of(values: Iterable[str]) -> Any:
    """In `Annotated[str, ...]`, for values that another module lists. Otherwise use `Literal`."""
    return Field(json_schema_extra={"enum": [*values]})


def sometimes_absent() -> Any:
    """The default of a key that some answers leave out. That is not the same as a key whose value is null."""
    return Field(default=None)
