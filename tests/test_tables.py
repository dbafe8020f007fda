"""What a table means: its inputs, its labels and the order of its classes."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest
from conftest import HERE, save_network
from hypothesis import given, settings
from hypothesis import strategies as st

import vectorized
from forwardprop import InputError
from forwardprop.files import load
from forwardprop.training.training_set import training_set

TREES = np.array(["oak", "red elm", "ash"])


def columns(m=30, seed=0):
    """Columns of many kinds. Only a and b are evidence for the class k."""
    rng = np.random.default_rng(seed)
    i = np.arange(m)
    k = i % 3
    found = {"a": 2 * k + 0.1, "b": 2.1 * (k == 1) + 0.1, "noise": i * 0 + 0.1}
    found = {n: (v + rng.uniform(0, 0.8, m)).round(2) for n, v in found.items()}
    found |= {"k": k, "tree": TREES[k], "odd": np.array([3, 5, 8])[k]}
    found |= {"sign": np.where(k == 1, 1, -1), "two": (k == 1) * 1}
    found |= {f"is_{name}": (k == j) * 1 for j, name in enumerate("pqr")}
    found |= {"sex": i // 3 % 2, "zero": i * 0, "count": i + 1}
    found |= {"price": 90_000 + rng.permutation(m) * 731, "gaps": i + i // 12}
    return found | {"shuffled": rng.permutation(m), "truth": k == 1}


def write(names, header=None, data=None, path="t.csv"):
    """A CSV of these columns. An empty `header` writes none."""
    data = data or columns()
    rows = zip(*(map(str, data[name]) for name in names.split()))
    top = (names if header is None else header).split()
    Path(path).write_text("\n".join(map(",".join, [top, *rows])).strip())
    return path


def meaning(layers=None, label_column=None):
    options = {"layers": layers and [layers], "label_column": label_column}
    args = Namespace(data="t.csv", labels=None, zero=None, **options)
    return training_set(args)


def trained(run, data, *options):
    result = run("train", "--data", data, "--out", "w.mat", "--force", *options)
    assert result.status == 0, result.err
    return load(data, weights="w.mat")


def accuracy(problem):
    return np.mean(problem.predictions() == problem.y)


def cost(p):
    return vectorized.cost(p.thetas, p.X, p.y, 0)


@pytest.mark.parametrize("m", [9, 20, 21])
@pytest.mark.parametrize(
    "names, header, inputs, classes",
    [
        ("a b tree", None, "a b", ["ash", "oak", "red elm"]),
        ("tree a b", "", "a b", ["ash", "oak", "red elm"]),
        ("a b odd", "", "a b", [3, 5, 8]),
        ("a b sign", "", "a b", [-1, 1]),
        ("a b truth", None, "a b", ["False", "True"]),
        ("a b is_p is_q is_r", None, "a b", ["p", "q", "r"]),
        (
            "a is_p is_q is_r",
            "a k_x_o_k k_x_o_e k_x_p",
            "a",
            ["o_k", "o_e", "p"],
        ),
        ("is_p is_q is_r a b", "", "a b", [0, 1, 2]),
        ("count a b k", "", "a b", [1, 2, 0]),
        ("a count b k", None, "a b", [1, 2, 0]),
        ("k a b count", None, "a b", [1, 2, 0]),
        ("shuffled a two", "PassengerId a Survived", "a", [0, 1]),
        ("count count a k", "level_0 index a label", "a", [1, 2, 0]),
        ("a b odd", "a b class_id", "a b", [3, 5, 8]),
        ("a sex odd", "x y inside", "a sex", [3, 5, 8]),
        ("sex a sign", "sex a Outcome", "sex a", [-1, 1]),
        ("zero a odd", "", "zero a", [3, 5, 8]),
        ("odd a zero", "", "a zero", [3, 5, 8]),
        ("price a odd", "", "price a", [3, 5, 8]),
    ],
    ids=str,
)
def test_what_train_learns_from(names, header, inputs, classes, m):
    write(names, header, data := columns(m))
    found = meaning()
    assert found.X.T.tolist() == [data[n].tolist() for n in inputs.split()]
    assert found.record.output_classes == classes


@pytest.mark.parametrize(
    "names, header, words",
    [
        ("sex a sign", None, r"either column 1 \(sex\) or column 3"),
        ("sex a is_p is_q is_r", "", "either"),
        ("a b price", None, "neither.*prices"),
        ("a b price", "a b y", "30 different values"),
        ("a b noise", "a b y", "line 2 is fractional"),
        ("a b zero", "a b y", "every label is 0"),
        ("count k", "hours y", "no column is left"),
        ("a gaps k", None, "gaps looks like a row counter"),
        ("a shuffled k", "", "number 2 looks like a row counter"),
        ("a odd k", None, "odd gives the answer away"),
        ("a is_p is_q is_r k", None, "is_p, is_q, is_r gives the answer away"),
        (
            "a is_p is_q is_r",
            "a is_p is_q label",
            "is_p, is_q gives the answer",
        ),
        ("a tree k", None, r"line 2, column 2 \(tree\) holds 'oak'"),
    ],
    ids=str,
)
def test_what_train_refuses(names, header, words):
    write(names, header)
    with pytest.raises(InputError, match=words):
        meaning()


@pytest.mark.parametrize(
    "names, column, value, words",
    [
        ("a is_p is_q is_r", "is_p", 0, "not one-hot at line 8"),
        ("a is_p is_q is_r", "is_q", 2, "not one-hot at line 8"),
        ("a is_p is_q is_r", "is_q", "", "line 8, column 3"),
        ("a b k", "k", 1.5, "1.5 at line 8"),
        ("a b tree", "tree", "NA", "line 8, column 3"),
        ("a b tree", "b", "x", "line 8, column 2"),
    ],
    ids=str,
)
def test_the_first_bad_line_is_named(names, column, value, words):
    data = {name: values.tolist() for name, values in columns().items()}
    data[column][6] = data[column][24] = value
    write(names, data=data)
    with pytest.raises(InputError, match=words):
        meaning()


def test_a_class_with_no_examples_is_not_an_input(run):
    trained(run, write("a b is_p is_q is_r", ""))
    some = {name: v[columns()["k"] > 0] for name, v in columns().items()}
    write("a b is_p is_q is_r", "", some)
    assert accuracy(load("t.csv", weights="w.mat")) == 1
    write("a zero is_p is_q is_r", None, some)
    assert meaning().record[:2] == (["p", "q", "r"], ["a", "zero"])


def test_a_measurement_that_rises_by_one_is_an_input():
    write("t a k", data=columns() | {"t": np.arange(30) + 0.5})
    assert meaning().record.input_names == ["t", "a"]


def test_an_id_that_sometimes_repeats_is_not_learned():
    data = columns() | {"car_id": np.arange(30) % 20 * 7}
    write("a k car_id", data=data)
    with pytest.raises(InputError, match="neither"):
        meaning()
    write("a car_id k", data=data)
    with pytest.raises(InputError, match="car_id looks like a row counter"):
        meaning()


def test_a_label_that_occurs_once_is_pointed_out():
    data = columns()
    data["tree"][3] = "oak."
    write("a b tree", data=data)
    assert "only line 5 has the label 'oak.'" in meaning().notes[-1]


@pytest.mark.parametrize("labels", ["tree", "k"])
def test_layers_that_count_the_labels_as_an_input(labels):
    write(f"a b {labels}")
    with pytest.raises(InputError, match="must start with 2, not 3"):
        meaning([3, 4, 3])


def test_labels_in_another_letter_case():
    Path("t.csv").write_text("a,y\n.1,No\n.2,no\n.3,Yes\n.4,YES\n")
    assert meaning().record.output_classes == ["No", "Yes"]
    Path("t.csv").write_text("a,y\n.1,AA\n.2,AA\n.3,Aa\n.4,aa\n")
    with pytest.raises(InputError, match="'Aa' at line 4 differs from 'AA'"):
        meaning()


def test_options_settle_a_doubt():
    write("sex a sign")
    assert meaning(label_column="SIGN").record.input_names == ["sex", "a"]
    assert meaning(label_column=1).record.input_names == ["a", "sign"]
    for absent in "size", 0, 4:
        with pytest.raises(InputError, match=f"column {absent} is needed"):
            meaning(label_column=absent)
    write("count a k")
    assert "Warning: the input count" in meaning([2, 4, 3]).notes[-1]


KINDS = ["a", "k", "tree", "sign", "sex", "zero", "count", "price", "odd"]
KINDS += ["is_p is_q is_r"]


@pytest.mark.parametrize("last", KINDS)
def test_adding_a_row_never_silently_changes_the_meaning(last):
    """It may bring a refusal, but never other inputs or other labels."""

    @settings(max_examples=4)
    @given(st.sampled_from(KINDS), st.booleans(), st.integers(0, 9))
    def check(first, has_header, seed):
        data = columns(60, seed)

        def inputs(rows):
            part = {name: values[rows] for name, values in data.items()}
            write(f"{first} b {last}", None if has_header else "", part)
            try:
                return meaning().X[:3].tolist()
            except InputError:
                return None

        found = {m: inputs([*range(m)]) for m in range(3, 24)}
        for m in filter(found.get, range(3, 23)):
            odd_row = [seed % m, 50 + seed][
                m % 2
            ]  # repeated, or from far below
            after = [found[m + 1], inputs([*range(m), odd_row])]
            assert all(new in (found[m], None) for new in after), m

    check()


@pytest.mark.parametrize(
    "labels, layers",
    [("two", "3-5-1"), ("two", "3-5-2"), ("k", "3-5-3"), ("tree", "3-5-3")],
)
def test_no_order_of_columns_or_classes_flatters_the_accuracy(
    run, labels, layers
):
    names, data = ["a", "b", "noise", labels], columns()
    original = trained(run, write(" ".join(names)), "--layers", layers)
    classes, index = np.unique(data[labels], return_inverse=True)
    assert accuracy(original) == 1

    @settings(max_examples=20)
    @given(st.permutations([*names, "sex"]), st.permutations(classes.tolist()))
    def check(order, renamed):
        moved = load(write(" ".join(order)), weights="w.mat")
        assert cost(moved) == pytest.approx(cost(original), 1e-12)
        swapped = np.array(renamed)[index]
        write(" ".join(order), data=data | {labels: swapped})
        truth = np.mean(swapped == data[labels])
        assert accuracy(load("t.csv", weights="w.mat")) == truth

    check()


def test_one_hot_columns_are_matched_by_name(run):
    trained(run, write("a b is_p is_q is_r"))
    assert accuracy(load(write("is_r b is_p a is_q"), weights="w.mat")) == 1
    write("a b is_p is_q is_r", "a b is_q is_r is_p")
    assert accuracy(load("t.csv", weights="w.mat")) == 0
    assert accuracy(load(write("a b is_p is_q is_r", ""), weights="w.mat")) == 1


def test_the_record_finds_the_labels_and_misses_no_input(run):
    problem = trained(run, write("sex sign a b", ""), "--label-column", 2)
    assert problem.X.shape[1] == 3 and accuracy(problem) == 1
    trained(run, write("a b tree"))
    assert load(write("a b"), weights="w.mat").y is None
    assert (
        "read as a, b" in load(write("a b tree", ""), None, "w.mat").notes[-1]
    )
    with pytest.raises(InputError, match="column b is needed"):
        load(write("a noise tree"), weights="w.mat")
    with pytest.raises(InputError, match="label 3 at line 2 .* ash, oak"):
        load(write("a b odd", "a b tree"), weights="w.mat")
    with pytest.raises(InputError, match="label 0 .* belong together"):
        load(write("a b k", "a b tree"), weights="w.mat")  # --zero cannot help


@pytest.mark.parametrize("labels", ["tree", "sign", "odd", "truth", "k"])
def test_labels_keep_their_own_names(run, labels):
    problem = trained(run, write(f"a b {labels}"))
    shown = [problem.name(unit) for unit in problem.predictions()]
    assert shown == list(map(str, columns()[labels]))


def test_the_kits_weights_know_their_classes(digits):
    np.savez("ones", X=digits.X[500:550], y=np.zeros(50))
    assert accuracy(load("ones.npz")) == 0
    some = digits.spread(100)
    np.savez("shifted", X=some.X, y=some.y - 1)
    assert accuracy(load("shifted.npz")) < 0.1
    assert accuracy(load("shifted.npz", zero="first")) > 0.9
    np.savez("hot", X=some.X, y=np.eye(10)[some.y % 10])
    with pytest.raises(InputError, match="--zero last if it is the digit 0"):
        load("hot.npz")
    assert accuracy(load("hot.npz", zero="last")) > 0.9


def test_weights_with_no_record_need_decisive_evidence(run, digits):
    thetas = trained(run, write("a b two"), "--layers", "2-4-2").thetas
    data = columns()
    X = np.c_[data["a"], data["b"]]
    cases = [
        (thetas, X, data["two"]),
        (thetas, X, 1 - data["two"]),
        (digits.thetas, digits.X[500:550], np.zeros(50)),
        (digits.thetas, digits.X[::50], np.arange(100) % 10),
    ]
    for case in cases:
        with pytest.raises(InputError, match="--zero first"):
            load(save_network("bare.mat", *case))
    assert accuracy(load(save_network("b.mat", *cases[0]), zero="last")) == 1
    assert accuracy(load(save_network("b.mat", *cases[1]), zero="last")) == 0


def test_weights_from_the_first_release_open():
    """Version 0.1's train wrote these, and its compare gave this cost."""
    folder = HERE / "files"
    problem = load(folder / "released.csv", weights=folder / "released.mat")
    assert problem.classes == [1, 2, 0] and accuracy(problem) == 1
    assert cost(problem) == pytest.approx(0.09239898492611669, 1e-12)


def test_the_shared_tables(run, shared):
    folder = shared / "tables"
    for name, layers in {
        "idx-column.tsv": [2, 25, 1],
        "minus-one-and-one.csv": [3, 25, 1],
        "text-labels.csv": [2, 25, 3],
        "constant-first-column.csv": [16, 25, 10],
    }.items():
        assert trained(run, folder / name, "--iterations", 1).layers == layers
    for name, words in {
        "one-hot-with-a-bad-row.csv": "line 31",
        "gbk-header.csv": "UTF-8",
    }.items():
        assert words in run("train", "--data", folder / name, "--out", "v").err
    three = trained(run, folder / "three-columns.csv")
    mirror = load(folder / "three-columns-reversed.csv", weights="w.mat")
    assert cost(three) == cost(mirror)
    trained(run, folder / "two-classes.csv", "--layers", "2-5-2")
    assert (
        accuracy(load(folder / "two-classes-flipped.csv", None, "w.mat")) < 0.03
    )
    texts = [folder / "Theta1.txt", folder / "Theta2.txt"]
    problem = load(folder / "three-columns.csv", weights=texts)
    assert accuracy(problem) == 1 / 3
    assert cost(problem) == pytest.approx(2.2042186007733022, 1e-12)
