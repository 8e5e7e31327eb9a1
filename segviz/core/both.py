"""One thing of the reference and one of the prediction, always in that order."""

from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Both(NamedTuple, Generic[T]):
    reference: T
    prediction: T
