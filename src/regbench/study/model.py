"""A study: its cases and its methods."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.families.base import Family
from regbench.registry import Kind, build
from regbench.study.spec import StudySpec


@dataclass(frozen=True)
class Axis:
    """Labels along one dimension of the results, and the parameters that each one sets."""

    name: str
    labels: list[Any]
    settings: list[dict[str, Any]]

    @classmethod
    def parse(cls, name: str, values: Any) -> "Axis":
        """A list of one parameter's values, or a mapping of labels to several parameters."""
        key = f"sweep.{name}"
        if not isinstance(values, list | dict):
            raise InputError(f"{key}: must be a list, such as [{values if values else 0.1}]")
        if not values:
            raise InputError(f"{key}: is empty; give it a value, or remove it")
        labels = list(values)
        if isinstance(values, list):
            settings = [{name: value} for value in values]
        else:
            settings = [{} if value is None else value for value in values.values()]
            if not all(isinstance(setting, dict) for setting in settings):
                raise InputError(f"{key}: must be a list, or map each label to its parameters")
        if not all(type(label) in (int, float) and abs(label) < 2**63 for label in labels):
            labels = [str(label) for label in labels]
        if len(set(labels)) < len(labels):
            repeated = next(label for label in labels if labels.count(label) > 1)
            raise InputError(f"{key}: holds {repeated} twice")
        return cls(name, labels, settings)


@dataclass(frozen=True)
class Method:
    """A regularizer or a selector under its label."""

    label: str
    name: str
    component: Any

    @classmethod
    def parse(cls, kind: Kind, spec: Any, key: str, folder: Path) -> "Method":
        parameters = dict(spec) if isinstance(spec, dict) else {"name": spec}
        label = parameters.pop("label", None)
        component = build(kind, parameters, key, folder)
        name = parameters.pop("name")
        if label is None:
            given = ", ".join(f"{k}={v}" for k, v in parameters.items())
            label = name.rpartition(":")[2] + (f"({given})" if given else "")
        label = str(label)
        if not 0 < len(label) <= 100 or not label.isprintable():
            raise InputError(f"{key}.label: must be one line of 1 to 100 characters")
        return cls(label, name, component)

    def resolved(self) -> dict[str, Any]:
        parameters = self.component.model_dump(mode="json", exclude_none=True)
        return {"name": self.name, "label": self.label, **parameters}


@dataclass
class Study:
    """`folder` is where the study's relative paths start."""

    name: str
    folder: Path
    spec: StudySpec

    @cached_property
    def axes(self) -> list[Axis]:
        return [Axis.parse(name, values) for name, values in self.spec.sweep.items()]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.labels) for axis in self.axes)

    @property
    def case_count(self) -> int:
        return math.prod(self.shape)

    def parameters(self, case: int) -> dict[str, Any]:
        parameters = dict(self.spec.problem)
        for axis, index in zip(self.axes, np.unravel_index(case, self.shape), strict=True):
            parameters |= axis.settings[index]
        return parameters

    def family(self, case: int) -> Family:
        with self.blaming(case):
            return build("family", self.parameters(case), "problem", self.folder)

    @contextmanager
    def blaming(self, case: int, prefix: str = "") -> Iterator[None]:
        """Report a fault under the key where the user wrote it: in the sweep, or in the problem."""
        try:
            yield
        except InputError as error:
            message = prefix + str(error)
            key = message.removeprefix("problem.").split(":")[0].split(".")[0]
            for axis, index in zip(self.axes, np.unravel_index(case, self.shape), strict=True):
                if key in axis.settings[index]:
                    inside = "" if key == axis.name else f"{axis.name}.{axis.labels[index]}."
                    message = f"sweep.{inside}{message.removeprefix('problem.')}"
                    if not inside and str(axis.labels[index]) not in message:
                        message += f" (for {axis.labels[index]})"
            raise type(error)(message) from error

    def regularizer(self, index: int) -> Method:
        spec = self.spec.regularizers[index]
        return Method.parse("regularizer", spec, f"regularizers[{index}]", self.folder)

    @cached_property
    def regularizers(self) -> list[Method]:
        return [self.regularizer(index) for index in range(len(self.spec.regularizers))]

    @cached_property
    def selectors(self) -> list[Method]:
        return [
            Method.parse("selector", spec, f"selectors[{index}]", self.folder)
            for index, spec in enumerate(self.spec.selectors)
        ]
