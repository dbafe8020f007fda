"""Write an autograder for Gradescope, with this kit inside it."""

import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

from ... import ENGINES, ROOT, InputError, console, options, saving
from ...grading.rubric import Rubric
from ...messages import language, say
from .. import marking

HERE = Path(__file__).parent
KIT = ["forwardprop", *ENGINES]  # the folders that marking needs


def requirements(rubric: Rubric) -> list[str]:
    """What the kit needs, and the packages of the modules that are allowed."""
    declared = metadata.requires("forwardprop") or []
    needed = [line for line in declared if "extra ==" not in line]
    if (ROOT / "tests" / "answers").exists():  # a clone may be newer than that
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
        needed = project["project"]["dependencies"]
    for module in marking.extra_modules(rubric):
        # A name is never guessed, as PyPI may have a stranger's package there.
        if not (packages := metadata.packages_distributions().get(module)):
            raise InputError(say("grade.not-from-pip", module=module))
        needed += packages
    return needed


def add_script(bundle: zipfile.ZipFile, name: str, run_options: str) -> None:
    """Reading it as text gives Linux's line endings, also on Windows."""
    text = (HERE / name).read_text(encoding="utf-8")
    text = text.replace("@OPTIONS@", run_options)
    info = zipfile.ZipInfo(name)
    info.create_system, info.external_attr = 3, 0o100755 << 16  # executable
    bundle.writestr(info, text.replace("@LANG@", language()))


def main(argv: list[str]) -> int:
    parser = options.command("gradescope", say("grade.gradescope"))
    options.add_out(parser, "autograder.zip")
    options.add_rubric(parser)
    args = parser.parse_args(argv)
    rubric = marking.rubric_from(args)
    saving.check_free(args)
    with (
        saving.draft_of(args.out) as draft,
        zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as bundle,
    ):
        run_options = f"--part {args.part}"
        if args.rubric:
            run_options = "--rubric source/rubric.toml"
            bundle.write(args.rubric, "rubric.toml")
        for name in "setup.sh", "run_autograder":
            add_script(bundle, name, run_options)
        lines = "".join(f"{line}\n" for line in requirements(rubric))
        bundle.writestr("requirements.txt", lines)
        for path in sorted(p for f in KIT for p in (ROOT / f).rglob("*.*")):
            if path.suffix != ".pyc":
                bundle.write(path, f"kit/{path.relative_to(ROOT).as_posix()}")
    done = say("grade.wrote", path=args.out, points=rubric.max_score)
    print(console.wrap(done))
    return 0
