"""What the user and the weights say about the data, before it is looked at."""

from typing import NamedTuple

Label = int | str  # a class, or a column's number or name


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
    n: int | None = None  # the number of inputs, from the weights or --layers
    classes: list[Label] = []  # none, if the network is still to be trained
    record: Record = Record()

    def fits(self, width: int) -> bool:
        """Can the network take so many inputs? 28 x 28 images are shrunk."""
        return width == self.n or (width, self.n) == (784, 400)
