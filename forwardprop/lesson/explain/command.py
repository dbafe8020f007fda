"""The options of `forwardprop explain`, and the units that it shows."""

from argparse import Namespace
from collections.abc import Iterator

from ... import InputError, options
from ...console import wrap
from ...files import Problem, from_options
from ...messages import say
from .. import images
from . import backward, forward
from .example import ForwardPass, small_network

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


def chosen_units(run: ForwardPass, args: Namespace) -> list[tuple[int, int]]:
    """The unit that was asked for; or all of a small network; or each layer's
    top unit. Going backwards, the later layers come before it."""
    L = len(run.a)
    show_all = not args.unit and sum(map(len, run.z.values())) <= FEW
    layers = [args.layer or L]
    if args.backward:
        layers = list(range(L, (args.layer or 2) - 1, -1))
    elif show_all and not args.layer:
        layers = list(run.z)
    if show_all:
        return [(l, j + 1) for l in layers for j in range(len(run.z[l]))]
    *others, last = layers
    units = [(l, run.top_unit(l)) for l in others]
    return [*units, (last, args.unit or run.top_unit(last))]


def answer(one: Problem) -> str:
    said = [say("explain.predicts", name=one.name(one.predictions()[0]))]
    if one.layers[-1] == 1:
        said.append(say("explain.single-output", name=one.name(1)))
    if one.y is not None:
        said.append(say("explain.true-label", name=one.name(one.y[0])))
    return "\n".join(map(wrap, said))


def paragraphs(problem: Problem, args: Namespace) -> Iterator[str]:
    number = args.example or 1
    one = problem.take(slice(number - 1, number))
    x, sizes = one.X[0], "-".join(map(str, one.layers))
    yield say("explain.title", number=number, sizes=sizes)
    if pictures := images.of(problem, args.images):
        yield pictures.as_text(x)
    elif len(x) <= FEW:
        yield wrap(f"a(1) = x = {x.tolist()}")
    if args.backward:
        yield answer(one)
        back = backward.BackwardPass(one)
        yield from backward.paragraphs(
            back, chosen_units(back, args), args.terms
        )
    else:
        run = ForwardPass(one.thetas, x)
        yield from forward.paragraphs(run, chosen_units(run, args), args.terms)
        yield answer(one)
    yield from map(wrap, problem.notes + images.question(problem, args.images))


def main(argv: list[str]) -> int:
    args = parse(argv)
    is_small = len(argv) == (1 if args.backward else 0)
    problem = small_network() if is_small else from_options(args)
    check_ranges(problem, args)
    print("\n\n".join(paragraphs(problem, args)))
    if is_small:
        print("\n" + say("explain.next-back" if argv else "explain.next"))
    return 0
