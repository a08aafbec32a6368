"""The base of everything that a study names, and the types of its parameters."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _whole(value: Any) -> Any:
    # 1e3 in a study and NumPy's integers are counts too; True is not.
    if not isinstance(value, bool) and hasattr(value, "is_integer") and value.is_integer():
        return int(value)
    return value


Whole = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_whole)]
Positive = Annotated[float, Field(gt=0, le=1e100)]
NonNegative = Annotated[float, Field(ge=0, le=1e100)]


class Component(BaseModel):
    """A typed, immutable set of parameters. Unknown keys, NaN and infinity are refused."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def parameters(self) -> dict[str, Any]:
        """As a study would give them, with the defaults spelt out."""
        return self.model_dump(mode="json", exclude_none=True)
