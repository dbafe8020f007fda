"""`forwardprop explain`: one example's sums, with the numbers put in."""

from argparse import Namespace
from collections.abc import Iterator

from .. import InputError, options
from ..console import wrap
from ..files import Problem, from_options
from ..messages import say
from . import backward, images, stepper, sums
from .example import Example, Unit

FEW = 12  # so many inputs or units are all shown


def parse(argv: list[str]) -> Namespace:
    parser = options.command("explain", say("help.explain.about"))
    add = parser.add_argument
    add("--backward", action="store_true")
    for name in "--example", "--layer", "--unit":
        add(name, type=int, metavar="N")
    add("--terms", type=options.number(int, 0), default=8, metavar="N")
    options.add_files(parser)
    add("--images", choices=images.ORDERS)
    return parser.parse_args(argv)


def check_ranges(problem: Problem, args: Namespace) -> None:
    def check(name: str, low: int, high: int) -> None:
        value = getattr(args, name)
        if value is not None and not low <= value <= high:
            key = f"explain.range.{name}"
            raise InputError(say(key, value=value, l=l, high=high))

    l = args.layer or (2 if args.backward else len(problem.layers))
    check("example", 1, len(problem.X))
    check("layer", 2, len(problem.layers))
    check("unit", 1, problem.layers[l - 1])


def chosen_units(run: Example, args: Namespace) -> list[Unit]:
    """The unit that was asked for; or all of a small network; or each layer's
    top unit. Going backwards, the later layers come before it."""
    show_all = not args.unit and sum(map(len, run.z.values())) <= FEW
    layers = [args.layer or run.L]
    if args.backward:
        layers = list(range(run.L, (args.layer or 2) - 1, -1))
    elif show_all and not args.layer:
        layers = list(run.z)
    if show_all:
        return [(l, j + 1) for l in layers for j in range(len(run.z[l]))]
    *others, last = layers
    units = [(l, run.top_unit(l)) for l in others]
    return [*units, (last, args.unit or run.top_unit(last))]


def answer(run: Example) -> str:
    name = run.data.name
    said = [say("explain.predicts", name=name(run.predicted))]
    if len(run.z[run.L]) == 1:
        said.append(say("explain.single-output", name=name(1)))
    if run.label is not None:
        said.append(say("explain.true-label", name=name(run.label)))
    return "\n".join(map(wrap, said))


def paragraphs(problem: Problem, args: Namespace) -> Iterator[str]:
    number, sizes = args.example or 1, "-".join(map(str, problem.layers))
    run = (backward.Backward if args.backward else Example)(problem, number - 1)
    yield say("explain.title", number=number, sizes=sizes)
    if pictures := images.of(problem, args.images):
        yield pictures.as_text(run.x)
    elif len(run.x) <= FEW:
        yield wrap(f"a(1) = x = {run.x.tolist()}")
    if isinstance(run, backward.Backward):
        yield answer(run)
        yield from backward.paragraphs(run, chosen_units(run, args), args.terms)
    else:
        yield wrap(say("explain.forward"))
        for l, j in chosen_units(run, args):
            title = say("explain.unit", l=l, j=j)
            yield f"{title}\n{sums.of_unit(run, l, j, args.terms)}"
        yield answer(run)
    yield from map(wrap, problem.notes + images.question(problem, args.images))


def main(argv: list[str]) -> int:
    args = parse(argv)
    is_small = len(argv) == (1 if args.backward else 0)
    problem = stepper.small_network() if is_small else from_options(args)
    check_ranges(problem, args)
    print("\n\n".join(paragraphs(problem, args)))
    if is_small:
        print("\n" + say("explain.next-back" if argv else "explain.next"))
    return 0
