"""Make a folder of exercises. No file that is already there is touched."""

import io
from argparse import Namespace
from textwrap import indent

import numpy as np
from scipy.io import savemat

from .. import InputError, options, saving
from ..console import printable, wrap
from ..files import digits
from ..grading.rubric import Rubric
from ..messages import say
from .folder import RUBRIC, part_in, rubric_in
from .starters import STARTER, Starter


def parse(argv: list[str]) -> Namespace:
    parser = options.command("start", __doc__)
    parser.add_argument("folder", type=options.path, metavar="DIR")
    parser.add_argument(
        "--notebook",
        action="store_true",
        help="write notebooks in place of the .py files",
    )
    options.add_rubric(parser)
    return parser.parse_args(argv)


def answer_files(rubric: Rubric, notebook: bool) -> dict[str, str]:
    starters = [Starter(engine, rubric) for engine in rubric.engines]
    if notebook:
        return {f"my_{s.engine}.ipynb": s.as_notebook() for s in starters}
    return {f"my_{s.engine}.py": s.as_script() for s in starters}


def readme(rubric: Rubric, files: list[str]) -> str:
    paragraphs = [say("starter.files", files=" and ".join(files))]
    if not rubric.percent:
        rows = [f"{name:28}{points}" for name, points in rubric.points.items()]
        table = indent("\n".join([rubric.title, "", *rows]), "    ")
        paragraphs += [say("starter.points", most=rubric.max_score), table]
    if rubric.allow:
        modules = ", ".join(f"`{module}`" for module in rubric.allow)
        paragraphs.append(say("starter.allow", modules=modules))
    template = (STARTER / "README.md").read_text(encoding="utf-8")
    return template.format(
        work="\n\n".join(paragraphs), exercise=next(iter(rubric.points))
    )


def pytest_files(part: str) -> dict[str, str]:
    """They are kept as .txt, so that the kit's own pytest does not see them."""
    return {
        path.stem: path.read_text(encoding="utf-8").replace("{part}", part)
        for path in sorted(STARTER.glob("*.txt"))
    }


def data_files() -> dict[str, bytes]:
    X, y = digits.course_digits()
    dataset = io.BytesIO()
    savemat(
        dataset, {"X": X, "y": y[:, None].astype(np.uint8)}, do_compression=True
    )
    return {
        "neural_network_dataset.mat": dataset.getvalue(),
        "neural_network_weights.mat": digits.WEIGHTS.read_bytes(),
    }


def main(argv: list[str]) -> int:
    args = parse(argv)
    if args.rubric and args.part != "all":
        raise InputError(say("start.rubric-and-part"))
    if args.folder.is_file():
        raise InputError(say("start.is-a-file", folder=args.folder))
    if args.rubric and part_in(args.folder) != "all":
        raise InputError(say("start.forward-only", folder=args.folder))
    if args.rubric:
        rubric = Rubric.read(args.rubric)
    elif args.part == "all" and (args.folder / RUBRIC).exists():
        rubric = rubric_in(args.folder)  # to replace a file that was lost
    else:
        rubric = Rubric.of_part(args.part)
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
            print(say("start.kept", name=name))
            continue
        with saving.draft_of(path) as draft:
            draft.write_bytes(content)
        print(say("start.wrote", name=name))
    if rubric_in(args.folder) != rubric:
        print("\n" + wrap(say("start.other-work")))
    key = "start.notebook" if args.notebook else "start.script"
    first = next(iter(answers))
    print(printable("\n" + say(key, file=first, folder=args.folder)))
    return 0
