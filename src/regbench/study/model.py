"""A study: its cases and its methods."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.families.base import Family
from regbench.parameters.validation import suggest
from regbench.registry import Kind, build, listed_parameters
from regbench.study.spec import MAX_METHODS, StudySpec


@dataclass(frozen=True)
class Axis:
    """Labels along one dimension of the results, and the parameters that each one sets."""

    name: str
    labels: list[Any]
    settings: list[dict[str, Any]]

    @classmethod
    def parse(cls, name: str, values: Any) -> Axis:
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

    def index(self, label: Any) -> int:
        """Of a label, which may come as text, and rounded as in a table."""
        if label is None and len(self.labels) == 1:
            return 0
        texts = [str(own) for own in self.labels]
        if str(label) in texts:
            return texts.index(str(label))
        with suppress(TypeError, ValueError):
            gaps = np.abs(np.array(self.labels, float) - float(label))
            if gaps.min() <= 1e-9 * abs(float(label)):
                return int(gaps.argmin())
        cause = "needs a label" if label is None else f"has no label {label}"
        raise InputError(f"case: the axis {self.name} {cause}; choose from {', '.join(texts):.300}")


@dataclass(frozen=True)
class Method:
    """A regularizer or a selector under its label."""

    label: str
    name: str
    component: Any

    @classmethod
    def parse_all(cls, kind: Kind, spec: Any, key: str, folder: Path) -> Iterator[Method]:
        """One method for each value of the parameters that are given as lists."""
        if not isinstance(spec, dict):
            yield cls.parse(kind, spec, key, folder)
            return
        unlabelled = {name: value for name, value in spec.items() if name != "label"}
        listed = listed_parameters(kind, unlabelled, key, folder)
        for values in product(*(spec[name] for name in listed)):
            setting = dict(zip(listed, values, strict=True))
            if listed and "label" in spec:
                setting["label"] = f"{spec['label']}({_written(setting)})"
            yield cls.parse(kind, spec | setting, key, folder)

    @classmethod
    def parse(cls, kind: Kind, spec: Any, key: str, folder: Path) -> Method:
        parameters = dict(spec) if isinstance(spec, dict) else {"name": spec}
        label = parameters.pop("label", None)
        component = build(kind, parameters, key, folder)
        name = parameters.pop("name")
        if label is None:
            given = _written(parameters)
            label = name.rpartition(":")[2] + (f"({given})" if given else "")
        label = str(label)
        if not 0 < len(label) <= 100 or not label.isprintable():
            raise InputError(f"{key}.label: must be one line of 1 to 100 characters")
        return cls(label, name, component)

    def resolved(self) -> dict[str, Any]:
        return {"name": self.name, "label": self.label, **self.component.parameters()}


def _written(parameters: dict[str, Any]) -> str:
    """For a label. A path of values, or a matrix, is too long for one."""
    return ", ".join(
        f"{name}={value}"
        for name, value in parameters.items()
        if name not in ("lams", "iterations") or not isinstance(value, list)
        if len(str(value)) <= 60
    )


@dataclass
class Study:
    path: Path
    spec: StudySpec

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def folder(self) -> Path:
        """Where the study's relative paths start."""
        return self.path.parent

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

    def case_at(self, labels: Mapping[str, Any]) -> int:
        """The number of the case with these labels; an axis with one label needs none."""
        names = [axis.name for axis in self.axes]
        for name in labels.keys() - set(names):
            raise InputError(f"case: the sweep has no axis '{name}'; {suggest(name, names)}")
        indices = [axis.index(labels.get(axis.name)) for axis in self.axes]
        return int(np.ravel_multi_index(indices, self.shape)) if indices else 0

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

    def _methods(self, kind: Kind) -> list[Method]:
        parsed = (
            method
            for index, spec in enumerate(getattr(self.spec, f"{kind}s"))
            for method in Method.parse_all(kind, spec, f"{kind}s[{index}]", self.folder)
        )
        if len(methods := list(islice(parsed, MAX_METHODS + 1))) > MAX_METHODS:
            raise InputError(f"{kind}s: their lists make more than the limit of {MAX_METHODS}")
        return methods

    @cached_property
    def regularizers(self) -> list[Method]:
        return self._methods("regularizer")

    @cached_property
    def selectors(self) -> list[Method]:
        return self._methods("selector")
