"""`forwardprop start`: make a folder of exercises."""

import io
from textwrap import indent

import numpy as np
from scipy.io import savemat

from .. import InputError, options, saving
from ..console import printable, table, wrap
from ..files import digits
from ..grading.rubric import Rubric
from ..messages import language, say, sentences
from . import starters
from .folder import rubric_in
from .settings import RUBRIC, use_language_of


def answer_files(rubric: Rubric, notebook: bool) -> dict[str, str]:
    write = starters.notebook if notebook else starters.script
    ending = "ipynb" if notebook else "py"
    return {f"my_{e}.{ending}": write(e, rubric) for e in rubric.engines}


def readme(rubric: Rubric, files: list[str]) -> str:
    work = [say("starter.readme.files", files=", ".join(files))]
    if not rubric.percent:
        rows = [[name, str(points)] for name, points in rubric.points.items()]
        work.append(say("starter.readme.points", most=rubric.max_score))
        work.append(indent(f"{rubric.title}\n\n{table(rows)}", "    "))
    if rubric.allow:
        modules = ", ".join(f"`{module}`" for module in rubric.allow)
        work.append(say("starter.readme.allow", modules=modules))
    first = next(iter(rubric.points))
    return say("starter.readme.page", work="\n\n".join(work), exercise=first)


def pytest_files(part: str) -> dict[str, str]:
    """They are kept as .txt, so that the kit's own pytest does not see them."""
    words = sentences("pytest-files", language())
    return {
        path.stem: path.read_text(encoding="utf-8").format(
            part=part, lang=language(), **words
        )
        for path in sorted(starters.STARTER.glob("*.txt"))
    }


def data_files() -> dict[str, bytes]:
    X, y = digits.course_digits()
    dataset, column = io.BytesIO(), y[:, None].astype(np.uint8)
    savemat(dataset, {"X": X, "y": column}, do_compression=True)
    return {
        "neural_network_dataset.mat": dataset.getvalue(),
        "neural_network_weights.mat": digits.WEIGHTS.read_bytes(),
    }


def main(argv: list[str]) -> int:
    parser = options.command("start", say("help.start.about"))
    parser.add_argument("folder", type=options.path, metavar="DIR")
    parser.add_argument("--notebook", action="store_true")
    options.add_rubric(parser)
    args = parser.parse_args(argv)
    if args.folder.is_file():
        raise InputError(say("learner.start.is-a-file", folder=args.folder))
    use_language_of(args.folder)
    rubric = Rubric.chosen(args.rubric, args.part)
    if rubric == Rubric.of_part("all") and (args.folder / RUBRIC).exists():
        rubric = rubric_in(args.folder)  # to replace a file that was lost
    answers = answer_files(rubric, args.notebook)
    texts = answers | {"README.md": readme(rubric, list(answers))}
    texts |= pytest_files(args.part)
    files = {name: text.encode() for name, text in texts.items()}
    if args.rubric:
        files[RUBRIC] = args.rubric.read_bytes()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files | data_files()).items():
        path = args.folder / name
        if path.exists() or path.is_symlink():
            print(say("learner.start.kept", name=name))
            continue
        with saving.draft_of(path) as draft:
            draft.write_bytes(content)
        print(say("learner.start.wrote", name=name))
    if rubric_in(args.folder) != rubric:
        print("\n" + wrap(say("learner.start.other-work")))
    key = "learner.start.notebook" if args.notebook else "learner.start.script"
    first = next(iter(answers))
    print(printable("\n" + say(key, file=first, folder=args.folder)))
    return 0
