"""What the user and the weights say about the data, before it is looked at."""

from typing import NamedTuple

from vectorized.forward_propagation import Array

from .checks import Label
from .labels import Labels

HIDDEN = 25  # units in the network that `train` makes by default


class Record(NamedTuple):
    """The variables that `train` stores beside the Thetas, if they exist."""

    output_classes: list[Label] = []  # in the order of the output units
    input_names: list[Label] = []
    label_column: list[Label] = []  # names, or else numbers from 1
    ignored_columns: list[Label] = []  # numbers from 1


class Known(NamedTuple):
    label_column: Label | None = None
    ignore: list[Label] = []
    zero: str | None = None
    typed: bool = False  # a question offers commands, in place of arguments
    n: int = 0  # the number of inputs, if the weights or --layers give it
    classes: list[Label] = []  # none, if the network is still to be trained
    record: Record = Record()
    thetas: list[Array] = []
    is_matlab: bool = False  # or Octave: the format of the weights' file
    labels: Labels | None = None  # if they have a file of their own

    def fits(self, width: int) -> bool:
        """Can the network take so many inputs? 28 x 28 images are shrunk."""
        return width == self.n or (width, self.n) == (784, 400)

    def takes(self, width: int) -> bool:
        """The same, for a network that is already trained."""
        return bool(self.classes) and self.fits(width)
