"""Lines of text, one at a time, within the limits."""

import io
from collections.abc import Iterator
from typing import IO

from .. import InputError
from .limits import MAX_BYTES, MAX_LINE


def lines_of(file: IO[bytes]) -> Iterator[str]:
    total = 0
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        while line := text.readline(MAX_LINE):
            total += len(line)  # a gzipped file does not declare its size
            if len(line) == MAX_LINE or total > MAX_BYTES:
                raise InputError(
                    f"the limit is {MAX_LINE:,} characters in a line and "
                    f"{MAX_BYTES:,} in a file. Save a part of it."
                )
            yield line
