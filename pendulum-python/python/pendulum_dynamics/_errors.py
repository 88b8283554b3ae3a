"""The exceptions."""

from typing import Any


class Error(Exception):
    """A study has failed. `partial` holds what it had by then, or None."""

    partial: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        # A partial result is bound to the process that computed it.
        return type(self), self.args


class ModelError(Error, ValueError):
    """A model's text, or an expression, has a mistake. The message points at it."""


class ArgumentError(Error, ValueError):
    """A name, a shape, a setting, a parameter or a record makes no sense."""
