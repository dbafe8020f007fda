"""What a watched program finds around it: libraries, files and fixed seeds."""

import io
import os
import random
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from typing import Any

import numpy as np

from ..running.imports import PLOTTING, Fake, module_with, pylab, within
from ..running.program import Program
from ..running.source import Source
from .course import course_data
from .project import COMPUTING
from .rewriting import Rewriter
from .tape import Mark, Tape

LONG_FILE = 2_000_000  # bytes. Only the first lines of a longer table are read.
FIRST_LINES = {
    "read_csv": 1500,
    "loadtxt": 1500,
    "genfromtxt": 300,
    "open": 150,
}
REMOVED: dict[str, Any] = {"float_": np.float64}
REMOVED |= {"mat": np.asmatrix, "product": np.prod, "row_stack": np.vstack}
REMOVED |= {"NaN": np.nan, "Inf": np.inf, "asscalar": np.ndarray.item}
REMOVED |= {"asfarray": lambda values, dtype=float: np.asarray(values, dtype)}
REMOVED |= {"float": float, "int": int, "object": object}
SAVERS = (
    "save savez savez_compressed savetxt savemat to_csv dump makedirs mkdir"
)
SEEDED = "seed default_rng RandomState Random"
ANSWERS = 20  # to input(), which is then at the end of its text


class Surroundings(Program):
    """Runs a program on a tape. `imports` has each file's own modules."""

    def __init__(
        self, sources: dict[str, Source], imports: dict[str, dict[str, str]]
    ) -> None:
        super().__init__(sources)
        self.imports, self.marks = imports, list[Mark]()
        self.home = os.getcwd()
        self.text = "\n".join(source.text for source in sources.values())
        # A plotting library writes a cache as it loads, even for pandas.
        sys.modules.update(dict.fromkeys(PLOTTING))  # type: ignore[arg-type]

    def play(self, file: str, tape: Tape, shorten: bool = True) -> None:
        """Run a file as the main program, from its own folder."""
        self.reset()
        self.shorten, self.shortened, self.answers = shorten, False, ANSWERS
        self.typed = False  # the program uses an answer that we made up
        self.removed: set[str] = set()
        self.faked: dict[tuple[str, int], str] = {}  # modules, by their line
        self.builtins.update(
            input=self.answer, raw_input=self.answer, xrange=range
        )
        self.use(tape)
        random.seed(0)
        np.random.seed(0)
        sys.argv = [file]
        os.chdir(os.path.dirname(file) or ".")
        self.module(file, main=True)
        os.chdir(self.home)

    def use(self, tape: Tape) -> None:
        self.tape = tape
        self.builtins.update(tape.builtins())
        tape.stand_ins |= dict.fromkeys(SAVERS.split(), lambda *a, **k: None)
        tape.stand_ins |= dict.fromkeys(SEEDED.split(), seeded)
        tape.stand_ins |= dict.fromkeys(FIRST_LINES, self.read)
        tape.stand_ins |= dict.fromkeys(["float", "int"], one_number)
        tape.stand_ins |= {
            "loadmat": self.load_mat,
            "array": self.array,
            "OneHotEncoder": encoder,
        }

    def after_statement(self, names: dict[str, Any]) -> None:
        names["__file__"] = os.path.join(self.home, names["__file__"])

    def array(
        self, make: Callable[..., Any], /, *args: Any, **options: Any
    ) -> Any:
        try:
            return make(*args, **options)
        except ValueError as error:
            if "inhomogeneous" not in str(error):
                raise
            self.removed.add("np.array([[1], [2, 3]])")
            return np.fromiter(args[0], object)

    def transform(self, tree: Any, source: Source) -> list[Any]:
        return [Rewriter(source, self.marks).visit(tree)]

    def own_module(self, name: str, importer: str) -> str | None:
        own = self.imports.get(importer, {}).get(name)
        return own or super().own_module(name, importer)

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        top = name.split(".")[0]
        if name.endswith("pylab") and (fromlist or name == top):
            return pylab(Fake(name, self.note_fake))
        if not (
            top in sys.stdlib_module_names
            or top in COMPUTING
            and find_spec(top)
        ):
            return Fake(name, self.note_fake)
        if within(name, ["scipy.optimize"]) and fromlist:
            return Optimisers()
        module = super().library(name, fromlist)
        if module is np and "*" in fromlist:
            return module_with(np, __all__=[*np.__all__, *REMOVED], **REMOVED)
        if module is np:
            return module_with(np, __getattr__=self.from_numpy)
        if module.__name__ == "scipy":
            return module_with(module, optimize=Optimisers())
        if top == "pandas":
            with suppress(KeyError):  # the guard allows no threads
                import_module(top).set_option("mode.max_threads", 1)
            for kind in import_module(top).DataFrame, import_module(top).Series:
                kind.as_matrix = kind.to_numpy
                kind.plot = kind.hist = kind.boxplot = Fake(
                    "matplotlib", self.note_fake
                )
        return module

    def from_numpy(self, name: str) -> Any:
        if name in REMOVED:
            self.removed.add(f"np.{name}")
        return REMOVED.get(name) or getattr(np, name)

    def note_fake(self, module: str) -> None:
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        if frame:
            self.faked[frame.f_code.co_filename, frame.f_lineno] = module

    def answer(self, *prompt: object) -> str:
        self.answers -= 1
        if self.answers < 0:
            raise EOFError
        code = self.tape.stack[-1].place.code
        self.typed |= not re.match(r"(_ *= *)?(raw_)?input\(", code)
        return "3" if re.search(r"(int|float)\(", code) else ""

    def read(
        self, reader: Callable[..., Any], /, *args: Any, **options: Any
    ) -> Any:
        """Nothing is written, and a long table is cut short to save time."""
        path, mode = (*args, "")[0], ""
        if reader.__name__ == "open":
            mode = options.get("mode", (*args, "", "")[1])
            if isinstance(mode, str) and re.search("[wax]", mode):
                return io.BytesIO() if "b" in mode else io.StringIO()
        if (
            isinstance(path, str)
            and os.path.isabs(path)
            and os.path.isfile(name := os.path.basename(path))
            and not os.path.isfile(path)
        ):
            args = (
                (path := name),
                *args[1:],
            )  # it was written for another machine
        is_table = str(path).lower().endswith((".csv", ".txt", ".data"))
        if (
            is_table
            and os.path.isfile(path)
            and os.path.getsize(path) > LONG_FILE
            and self.shorten
        ):
            self.shortened = True
            with open(path, "rb") as file:
                start = io.BytesIO(
                    b"".join(islice(file, FIRST_LINES[reader.__name__]))
                )
            if reader.__name__ == "open":
                return (
                    start
                    if "b" in mode
                    else io.TextIOWrapper(start, options.get("encoding"))
                )
            args = start, *args[1:]
        return reader(*args, **options)

    def load_mat(
        self, loadmat: Callable[..., Any], path: Any, *args: Any, **options: Any
    ) -> Any:
        """A missing file of the 2011 course has our numbers, in its sizes."""
        exercise = re.search(r"ex(\d)\D*\d?(\.mat)?$", str(path))
        is_course = (
            exercise[1] in "34" if exercise else "theta1" in self.text.lower()
        )
        if os.path.isfile(path) or not is_course:
            return loadmat(str(path), *args, **options)
        return course_data(squeezed=options.get("squeeze_me", False))


def seeded(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    given = [arg for arg in (*args, *options.values()) if arg is not None]
    return function(*args, **options) if given else function(0)


def encoder(kind: type, /, *args: Any, **options: Any) -> Any:
    """scikit-learn has renamed an option that the course's readers all use."""
    if "sparse" in options:
        options["sparse_output"] = options.pop("sparse")
    return kind(*args, **options)


def one_number(kind: type, /, *args: Any) -> Any:
    """numpy used to let an array with one entry stand for that entry."""
    is_one = args and isinstance(args[0], np.ndarray) and args[0].size == 1
    return kind(args[0].item()) if is_one else kind(*args)


class Optimum(dict[str, Any]):
    """What scipy's minimize returns."""

    def __getattr__(self, name: str) -> Any:
        return self.get(name, 0)


class Optimisers:
    """Stands for scipy.optimize. Each optimiser asks for one gradient."""

    __all__ = ["minimize", "fmin_cg", "fmin_bfgs", "fmin_tnc", "fmin_l_bfgs_b"]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def optimise(*given: Any, **options: Any) -> Any:
            order = (
                ["args", "method", "jac"]
                if name == "minimize"
                else ["fprime", "args"]
            )
            options |= zip(["fun", "x0", *order], given)
            x, args = (
                np.array(options["x0"], float).ravel(),
                options.get("args", ()),
            )
            for key in "fun", "f", "func", "jac", "fprime":
                if callable(options.get(key)):
                    options[key](
                        x, *(args if isinstance(args, tuple) else [args])
                    )
            if name == "minimize":
                return Optimum(x=x, fun=0.0)
            if options.get("full_output"):
                return x, 0.0, 1, 1, 0
            return (x, 1, 0) if name in ("fmin_tnc", "fmin_l_bfgs_b") else x

        if name.startswith("__"):
            raise AttributeError(name)
        return optimise
