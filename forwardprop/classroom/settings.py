"""The rubric that --rubric or --part gives, checked before marking starts."""

import sys
from argparse import Namespace
from importlib.util import find_spec

from .. import InputError
from ..grading.rubric import Rubric
from ..messages import say


def rubric_from(args: Namespace) -> Rubric:
    rubric = Rubric.chosen(args.rubric, args.part)
    for module in extra_modules(rubric):
        if not find_spec(module):
            raise InputError(say("grade.not-installed", module=module))
    return rubric


def extra_modules(rubric: Rubric) -> list[str]:
    """The allowed modules that do not come with Python."""
    names = {name.partition(".")[0] for name in rubric.allow}
    return sorted(names - sys.stdlib_module_names)
