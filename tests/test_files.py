import gzip
import io
import json
import pickle
import struct
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from conftest import HERE, XNOR, network
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import vectorized
from forwardprop import InputError, options
from forwardprop.advice import advice
from forwardprop.files import formats, from_options, load
from forwardprop.files.digits import IMAGES
from forwardprop.files.formats import read

THETAS, X, _ = network([3, 5, 4], 6)
X, Y = X.round(2), np.array([1, 4, 2, 3, 4, 1])
W = {"Theta1": THETAS[0], "Theta2": THETAS[1]}
NO_H5PY = "h5py has no wheel for this Python yet"
WORKSPACE = HERE / "files" / "workspace.txt"


@pytest.fixture(autouse=True)
def weights(scratch):
    savemat("w.mat", W)


def assert_read(*files, y=Y):
    problem = load(*files, weights="w.mat")
    np.testing.assert_array_equal(problem.X, X)
    np.testing.assert_array_equal(problem.y, y)


def write(content, name="f"):
    Path(name).write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return name


def made(save, *args, **options):
    file = io.BytesIO()
    save(file, *args, **options)
    return file.getvalue()


def idx(array):
    shape = struct.pack(f">{array.ndim}I", *array.shape)
    return bytes([0, 0, 8, array.ndim]) + shape + array.astype("u1").tobytes()


def mat73(file, sparse=False, version="7.3"):
    h5py = pytest.importorskip("h5py", reason=NO_H5PY)
    with h5py.File(file, "w", userblock_size=512) as root:
        root["y"], root["note"] = Y[None], [1, 2]
        root["note"].attrs["MATLAB_class"] = np.bytes_("char")
        if sparse:
            S, group = scipy.sparse.csc_array(X), root.create_group("X")
            group["data"], group["ir"], group["jc"] = (
                S.data,
                S.indices,
                S.indptr,
            )
            group.attrs["MATLAB_sparse"] = len(X)
        else:
            root["X"] = X.T
    file.seek(0)
    file.write(f"MATLAB {version} MAT-file".encode())


def with_an_object(variables, name=b"note"):
    """A MAT file that also has a MATLAB string, which is of class 17."""

    def element(kind, body):
        return (
            struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)
        )

    flags = element(6, struct.pack("<II", 17, 0))
    names = b"".join(element(1, text) for text in (name, b"MCOS", b"string"))
    numbers = made(savemat, {"a": np.ones((6, 1), "u4")})[128:]
    return made(savemat, variables) + element(14, flags + names + numbers)


def csv(header, row, separator=","):
    lines = [
        row.format(i=i, x=",".join(map(str, X[i])), y=Y[i]) for i in range(6)
    ]
    return "\n".join([header, *lines]).replace(",", separator)


def test_the_real_samples(run, shared, monkeypatch):
    monkeypatch.chdir(shared / "files")
    refusals = iter(
        ["LFS", "HTML", "cut short", "save -v7", "nn_params", "swapped"]
        + ["bias column", "row 8, column 124"]
    )
    for case in json.loads(Path("expected.json").read_text()):
        if "v7.3.mat" in case["args"] and not find_spec("h5py"):
            continue
        if "accuracy" in case:
            parser = options.command("compare", "")
            options.add_files(parser)
            p = from_options(parser.parse_args(case["args"]))
            assert np.mean(p.predictions() == p.y) == case["accuracy"], case
            cost = vectorized.cost(p.thetas, p.X, p.y, 0)
            assert cost == pytest.approx(case["cost"], 1e-9)
        else:
            result = run("compare", *case["args"])
            assert result.status == 2 and next(refusals) in result.err, case


@pytest.mark.parametrize(
    "content",
    [
        made(savemat, {"X": X, "y": Y}, format="4"),
        made(
            savemat, {"x": X, "Y": Y[:, None].astype("u1"), "note": "hi", **W}
        ),
        made(
            savemat,
            {"X": scipy.sparse.csr_array(X), "y": Y},
            do_compression=True,
        ),
        made(savemat, {"X": X, "y": Y, "x": 1, "Y": 2}),
        made(savemat, {"X": X, "y": np.eye(4)[Y - 1]}),
        made(savemat, {"X": X, "y": np.eye(4, dtype=bool)[Y - 1].T}),
        with_an_object({"X": X, "y": Y}),
        csv("1,2,3,4,kind", "{i},{x},{y}"),
        csv('"a","b","c","y"', '"r{i}",{x},{y}', " "),
        csv("a,b,c,y", "{x},{y}", "\t").replace("\t4", "\t\t4"),
        made(np.savez_compressed, X=X.astype(">f8"), y=Y * 1.0),
        csv("a,b,c,y", "{x},{y}"),
        csv("", "{x},{y}"),
        csv("", "{y},{x}"),
        csv("", "{i},{x},{y}"),
        csv("", " {x},{y}", "   "),
        csv("Label,a,b,c", "{y},{x}", "\t"),
        csv(",0,1,2,target", "{i},{x},{y}"),
        csv(",0,1,2,3", "{i},{x},{y}"),
        csv("id,a,b,c,y", '"row\n{i}",{x},{y}'),
        csv(",1,2,3,4", "r{i},{x},{y}"),
        csv("row,a,b,c,class", "{i},{x},{y}"),
        csv(",,a,b,c,y", ",,{x},{y},,"),
        csv("a,b,c,y\ncm,cm,cm,none", "{x},{y}"),
        csv("\ufeffRun 2,,,\n\na,b,c,y", "{x},{y}\r\n,,,", ";").replace(
            ".", ","
        ),
        gzip.compress(csv("a,b,c,y", "{x},{y}").encode()),
    ],
    ids=lambda _: "",
)
def test_every_form_gives_the_same_numbers(content):
    assert_read(write(content))


@pytest.mark.parametrize(
    "labels",
    [made(np.save, Y), idx(Y), made(savemat, {"y": Y}), "1,4,2,3,4,1"]
    + [csv("label", "{y}"), csv(",0", "{i},{y}"), csv("kind", "{y}")]
    + [csv("row,kind", "{i},{y}"), csv("", "{i},{y}")],
    ids=lambda _: "",
)
def test_labels_in_their_own_file(labels):
    assert_read(write(made(np.save, X)), write(labels, "labels"))
    assert_read(write(csv("a,b,c", "{x}")), "labels")


def test_a_column_of_ones_is_read_once_it_is_not_in_doubt():
    assert_read(write(csv("label,a,b,c", "1,{x}")), y=np.ones(6))
    files = write(csv("", "1,{x}")), write(made(np.save, Y), "labels")
    problem = load(*files, "w.mat", ignore=1)
    assert "left out: 1" in problem.notes[0] and (problem.X == X).all()
    assert_read(write(csv("a,b,c,label", "{x},{y}")), "labels")


def test_numbered_columns_go_in_numeric_order():
    savemat("wide.mat", {"Theta1": np.ones((2, 13))})
    numbers = sorted(map(str, range(12)))
    text = f"p{',p'.join(numbers)}\n{','.join(numbers)}"
    assert load(write(text), weights="wide.mat").X.tolist() == [[*range(12)]]
    assert_read(write(csv("q5,q1,q2,y", "{x},{y}")))


@pytest.mark.parametrize(
    "text, names",
    [
        ("2024\nage,kind\n3,1\n5,2\n", ["age", "kind"]),
        ("450,550,label\n3,4,1\n5,6,2\n", ["450", "550", "label"]),
        ("a,b,\n3,4,1\n5,6,2\n", ["a", "b", ""]),
    ],
    ids=["a year above two columns", "numbers as names", "a blank last name"],
)
def test_unusual_headers_are_not_examples(text, names):
    table = read(Path(write(text))).contents
    assert (table.names, table.values[:, 0].tolist()) == (names, [3, 5])


def test_a_bad_label_in_a_single_row_of_labels_is_named():
    with pytest.raises(InputError, match="label 9 at row 3"):
        assert_read(write(made(np.save, X)), write("1,4,9,3,4,2", "labels"))


def test_joined_pandas_tables():
    savemat("four.mat", {"Theta1": np.ones((2, 5))})
    problem = load(write("0,1,2,3,0\n.5,6,7,8,2\n"), weights="four.mat")
    assert (problem.X.tolist(), problem.y.tolist()) == ([[0.5, 6, 7, 8]], [2])


def test_a_workspace_that_octave_saved():
    """It has X and y inside structs, a function handle and a string too."""
    problem, found = load(WORKSPACE), read(WORKSPACE).contents
    assert problem.X.tolist() == XNOR["X"].tolist()
    assert problem.predictions().tolist() == problem.y.tolist() == [1, 0, 0, 1]
    assert found["i"].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert found["S"].tolist() == [[0, 2], [3, 0]]
    assert found["r"].tolist() == [1, 2, 3, 4]
    assert found["t"].tolist() == ["ab\n", "cd\n"] and found["Z"] is None
    assert (found["D"] == np.eye(3)).all() and found["f"] is None


def test_thetas_go_in_numeric_order_past_nine():
    thetas, X, y = network(list(range(2, 14)), 3)
    np.savez("deep", X=X, **{f"THETA_{l}": t for l, t in enumerate(thetas, 1)})
    assert load("deep.npz").layers == list(range(2, 14))


@pytest.mark.parametrize("mark, pack", [("-", gzip.compress), (".", bytes)])
def test_mnist_goes_through_the_recipe(digits, mark, pack):
    with np.load(IMAGES) as file:
        images, labels = file["images"][::100], file["digits"][::100]
    write(pack(idx(labels)), f"t-labels{mark}idx1-ubyte")
    problem = load(write(pack(idx(images)), f"t-images{mark}idx3-ubyte"))
    np.testing.assert_allclose(problem.X, digits.X[::100], atol=1e-14)
    assert (problem.y == digits.y[::100]).all() and "recipe" in problem.notes[0]
    savemat("stack.mat", {"X": np.moveaxis(images, 0, 2)})
    np.testing.assert_allclose(load("stack.mat").X, problem.X, atol=1e-14)
    np.save("scaled", images.reshape(-1, 784) / 255)
    np.testing.assert_allclose(load("scaled.npy").X, problem.X, atol=1e-14)
    for table in (
        np.c_[labels, images.reshape(-1, 784)],
        np.c_[problem.X, labels],
    ):
        np.savetxt("bare.csv", table, delimiter=",")
        assert (load("bare.csv").y == problem.y).all()


@pytest.mark.parametrize("one_hot", [False, True])
@pytest.mark.parametrize("order", ["first", "last"])
def test_label_zero_goes_where_the_weights_put_it(digits, order, one_hot):
    p = digits.spread(100)
    thetas = [p.thetas[0], np.roll(p.thetas[1], order == "first", axis=0)]
    y = np.eye(10)[p.y % 10] if one_hot else p.y % 10
    file = "f.mat"
    savemat(file, {"X": p.X, "y": y, "Theta1": thetas[0], "Theta2": thetas[1]})
    usual = "first" if one_hot else "last"
    if order != usual:
        with pytest.raises(InputError, match=f"zero='{order}'"):
            load(file)
    found = load(file, zero=None if order == usual else order)
    assert np.mean(found.predictions() == found.y) > 0.9
    assert {"first": ": 0, 1", "last": "9, 0."}[order] in found.notes[0]
    forced = load(file, zero={"first": "last", "last": "first"}[order])
    assert np.mean(forced.predictions() == forced.y) < 0.1


def test_the_courses_weights_in_other_formats(shared):
    images = shared / "course" / "t10k-images-idx3-ubyte.gz"
    original = load(images, weights=shared / "course" / "ex3weights.mat")
    some, (first, second) = original.spread(100), original.thetas
    np.savez("data", X=some.X, y=some.y % 10)
    np.savez("same", Theta1=first, Theta2=second)
    np.savetxt("1.txt", first, "%.6f")
    np.savetxt("2.txt", second, "%.6f")
    for weights in "same.npz", ["1.txt", "2.txt"]:
        with pytest.raises(InputError, match="zero='last'"):
            load("data.npz", weights=weights)
        assert (load("data.npz", None, weights, "last").y == some.y).all()
    np.savez("rolled", Theta1=first, Theta2=np.roll(second, 1, axis=0))
    assert (load("data.npz", weights="rolled.npz").y == some.y % 10 + 1).all()


def test_an_exact_name_wins_over_another_spelling():
    savemat("w.mat", W | {"theta1": np.zeros(3), "theta_2": np.zeros(3)})
    found = load(write(made(np.save, X)), weights="w.mat")
    np.testing.assert_equal(found.thetas, THETAS)


def test_text_in_version_7_3():
    h5py = pytest.importorskip("h5py", reason=NO_H5PY)
    with h5py.File(write(made(mat73)), "r+") as root:
        del root["y"]
        root["y"] = np.array([[ord("abcd"[k - 1]) for k in Y]], "u2")
        root["y"].attrs["MATLAB_class"] = np.bytes_("char")
    savemat("w.mat", W | {"output_classes": list("abcd")})
    assert_read("f")


def test_a_low_accuracy_comes_with_its_cause(digits):
    p = digits.spread(200)
    rows = p.X.reshape(-1, 20, 20).transpose(0, 2, 1).reshape(-1, 400)
    for images, words in (rows, "row order"), (1 - p.X, "dark on light"):
        bad = load(write(made(np.savez, X=images, y=p.y)))
        assert words in advice(bad, bad.predictions())[0]
    bad = load(write(made(np.savez, X=p.X[::-1], y=p.y)))
    assert not advice(bad, bad.predictions())


def with_value(value):
    changed = X.astype(type(value))
    changed[4, 1] = value
    return made(savemat, {"X": changed, "y": Y})


HUGE = made(
    np.lib.format.write_array_header_1_0,
    {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)},
)
OCTAVE = "# name: X\n# type: matrix\n# rows: {}\n# columns: 3\n 1 2 3\n"


@pytest.mark.parametrize(
    "content, words",
    [
        ("version https://git-lfs.github.com/spec/v1\n", "LFS pointer"),
        ("\n<!DOCTYPE html><html>", "web page"),
        ("", "empty"),
        ("a,b\n".encode("utf-16"), "UTF-16"),
        (b"Octave-1-L\0", "save -v7"),
        (pickle.dumps(X), "pickle"),
        (made(np.save, np.array([{}])), "pickled"),
        (made(np.savez, X=np.array([{}])), "pickled"),
        (made(savemat, {"X": X, "y": Y})[:-60], "cut short"),
        (made(np.save, X)[:-1], "cut short"),
        (idx(np.ones((6, 3)))[:-1], "cut short"),
        (OCTAVE.format(2), "cut short"),
        (OCTAVE.format(1)[:-1], "cut short"),
        (HUGE, "cut short"),
        (b"\0\0\x08\x02" + b"\x7f" * 8, "cut short"),
        (OCTAVE.format(10**9), "the limit is"),
        (
            made(savemat, {"X": scipy.sparse.csc_array((10**8, 3))}),
            "the limit is",
        ),
        (made(savemat, {"data": X}), "found data"),
        (made(savemat, W), "swapped"),
        (made(savemat, {"X": "text"}), "of real numbers"),
        (made(savemat, {"X": X.T}), "transposed"),
        (made(savemat, {"X": X, "y": Y[:5]}), "6 examples, but y has 5"),
        (made(savemat, {"X": X, "y": Y / 2}), "fractional"),
        (made(savemat, {"X": X, "y": [1, 5, 2, 3, 4, 6]}), "5 at row 2"),
        (
            made(savemat, {"X": X, "y": [0, 1, 2, 3, 4, 1]}),
            "4 at row 5 is out of range",
        ),
        (made(savemat, {"X": X, "y": np.ones((6, 4))}), "not one-hot"),
        (with_value(np.nan), "row 5, column 2 (counting from 1) is missing"),
        (with_value(np.inf), "row 5, column 2 (counting from 1)"),
        (with_value(1j), "of real numbers"),
        ("1,2,3,4\n2,3,4,1\n", "--label-column 1"),
        (csv("", "1,{x}"), "a column too many"),
        (csv("a,b,c,bias", "{x},1"), "--ignore or --label-column"),
        ("0,1,2,0\n0.5,3,4,1\n", "pandas"),
        (made(np.save, np.c_[np.ones(6), X]), "a column too many"),
        ("a,b,c,y\n,0,1,2\n1,2,3,4\n", "line 2, column 1 (a) has no value"),
        ("a,b,c,y\n?,?,?,2\n1,2,3,4\n", "line 2, column 1 (a) has no value"),
        ("0.5,x,3,4\n0.5,2,3,4\n", "line 1, column 2"),
        ("a,b,c,y\n1,2,3,4\n1,2\n", "line 3 has 2 values"),
        ("a,b,c,y\n1,2,3,cat\n", "'cat'"),
        ("a,b,c,y\n1,2,3,4\n1,x,3,4\nx,2,3,4\n", "line 3, column 2"),
        ("a,b,c,y\n1,2,3,4\n1,2,3,?\nx,2,3,4\n", "line 3, column 4"),
        ("a,b,c,y\n1,2,3,4\n1,2,3,x\n1,2,3,4\n", "all numbers or all text"),
        ("0.5,?,?,4\n0.5,2,3,4\n", "line 1, column 2"),
        ("a,b,c,y\n1,m,3,4\n1,f,3,4\n", "An input must be a number"),
        ("a,b,c,y\n1,2,3,chêne\n".encode("cp1252"), "CSV UTF-8"),
        ("a,kind\n1,oak\n2,elm\n", "weights are for 3 inputs"),
        ("class,a,b,target\n1,2,3,4\n", "--label-column target"),
        ('a,b,c,y\n"1,234",2,3,4\n', "thousands"),
        ("a;b;c;y\n1.234;0,5;3;4\n", "thousands"),
    ],
    ids=lambda value: (
        value if isinstance(value, str) and len(value) < 25 else ""
    ),
)
def test_bad_data_is_refused_by_name(run, content, words):
    result = run(
        "compare", "--data", write(content, "bad"), "--weights", "w.mat"
    )
    assert (result.status, result.out) == (2, "")
    assert "bad" in result.err and words in result.text


@pytest.mark.parametrize(
    "variables, words",
    [
        ({"Theta1": THETAS[0], "Theta3": THETAS[1]}, "wanted one Theta2"),
        ({"Theta2": THETAS[1]}, "wanted one Theta1"),
        ({"W1": X, "b1": Y}, "column_stack.*must be sigmoid"),
        ({"W1": X, "b1": Y, "X": X}, "column_stack"),
        ({"x_train": X, "y_train": Y}, "swapped"),
        ({**W, "output_classes": [1, 1, 2, 3]}, "4 different labels"),
        ({"theta1": THETAS[0], "theta_1": THETAS[0]}, "found theta1, theta_1"),
        ({"Theta1": THETAS[0][:, 1:]}, "bias column is missing"),
        ({"Theta1": THETAS[0], "Theta2": THETAS[1].T}, "transposed"),
        ({"Theta1": THETAS[0], "Theta2": np.ones((2, 9))}, "needs 6 columns"),
    ],
)
def test_bad_weights_are_refused(variables, words):
    with pytest.raises(InputError, match=words):
        load(
            write(made(np.save, X)),
            weights=write(made(savemat, variables), "bad"),
        )


@pytest.mark.parametrize("version", ["7.3", "7.0"])
@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
def test_version_7_3(sparse, version):
    assert_read(write(made(mat73, sparse, version)))


def test_the_limit_on_bytes_holds_once_a_file_is_unzipped(monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 5000)
    big = np.zeros((1000, 3))
    for content in (
        gzip.compress(made(np.save, big)),
        made(np.savez_compressed, X=big),
    ):
        with pytest.raises(InputError, match="the limit is"):
            load(write(content), weights="w.mat")


def test_version_7_3_without_h5py(monkeypatch):
    write("MATLAB 7.3 MAT-file")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py.*-v7"):
        load("f")


SEEDS = [WORKSPACE.read_bytes(), csv(",a,b,c,y", "{i},{x},{y}").encode()]
SEEDS += [idx(np.ones((6, 3))), csv("", "{x},{y}", ";").encode(), b""]
PIECES = [
    b",",
    b";",
    b"\n",
    b'"',
    b"-",
    b"9",
    b"e",
    b"nan",
    b"#",
    b" ",
    b"",
    b".",
]
edits = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.sampled_from(PIECES) | st.binary(max_size=6),
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "seed", SEEDS, ids=["octave", "csv", "idx", "bare", "any"]
)
def test_any_bytes_give_a_result_or_our_error(seed):
    @settings(max_examples=100)
    @given(st.lists(edits, max_size=5))
    def check(changes):
        content = bytearray(seed)
        for where, length, piece in changes:
            start = int(where * len(content))
            content[start : start + length] = piece
        try:
            problem = load(
                write(content), weights=None if seed == SEEDS[0] else "w.mat"
            )
        except InputError as error:
            assert ": " in str(error)
        else:
            assert problem.X.shape[1] + 1 == problem.thetas[0].shape[1]
            assert np.isfinite(problem.X).all()

    check()


@pytest.mark.parametrize(
    "text",
    [
        csv("#,a,b,c,label", "{x},{y}", " "),
        csv("#,with,label,last", "{x},{y}", " "),
        csv("2024\na,b,c,label", "{x},{y}"),
        csv("6,examples", "{x},{y}"),
    ],
    ids=["savetxt's header", "savetxt's comment", "a year", "a count"],
)
def test_lines_above_the_numbers(text):
    assert_read(write(text))


@pytest.mark.parametrize("order", [1, -1])
def test_one_hot_columns_at_either_end(order):
    table = np.hstack([X, np.eye(4)[Y - 1]][::order])
    assert_read(write(made(np.savetxt, table)))


def test_labels_of_matlabs_type_string_are_refused_for_that_cause():
    later = with_an_object({})[128:]
    Path("s.mat").write_bytes(with_an_object({"X": X}, b"y") + later)
    with pytest.raises(InputError, match=r"y is .* char\(y\)"):
        load("s.mat", weights="w.mat")


def test_a_real_workspace_with_strings(shared):
    problem = load(shared / "tables" / "workspace-with-strings.mat")
    assert (problem.X.tolist(), problem.y.tolist()) == (
        [[1, 0], [0, 1]],
        [1, 2],
    )


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_a_text_file_per_layer(run, separator):
    np.savetxt("1.txt", THETAS[0], delimiter=separator)
    np.savetxt("2.txt", THETAS[1], delimiter=separator)
    np.savetxt("vector.txt", THETAS[1][0])
    np.save("X", X)
    np.testing.assert_equal(
        load("X.npy", None, ["1.txt", "2.txt"]).thetas, THETAS
    )
    assert load("X.npy", None, ["1.txt", "vector.txt"]).layers == [3, 5, 1]
    result = run("compare", "--data", "X.npy", "--weights", "2.txt", "1.txt")
    assert result.status == 2 and "in this order" in result.text
    result = run("compare", "--data", "X.npy", "--weights", "w.mat", "1.txt")
    assert result.status == 2 and "earlier file" in result.text
    result = run("compare", "--weights", "1.txt", "2.txt")
    assert result.status == 2 and "data with --data" in result.text


TREES = ["ash", "elm", "red oak", "yew"]
NAMED = np.array(TREES)[Y - 1]


@pytest.mark.parametrize(
    "labels",
    [
        made(np.save, NAMED),
        made(savemat, {"y": NAMED}),
        made(savemat, {"y": NAMED.astype(object)[:, None]}),
        "\n".join(NAMED),
        "\n".join(["tree", *np.char.upper(NAMED)]),
        "\n".join([",tree", *(f"{i},{name}" for i, name in enumerate(NAMED))]),
    ],
    ids=["npy", "chars", "cells", "lines", "capitals and a header", "pandas"],
)
def test_text_labels_in_their_own_file(labels):
    savemat("w.mat", W | {"output_classes": TREES})
    assert_read(write(made(np.save, X)), write(labels, "labels"))


def test_a_stack_of_images_is_marked():
    np.save("stack", np.zeros((2, 20, 20)))
    assert load("stack.npy").pixel_order == "rows"
    for shape, order in ((2, 28, 28), "columns"), ((2, 40, 10), None):
        np.save("stack", np.zeros(shape))
        assert load("stack.npy").pixel_order == order
