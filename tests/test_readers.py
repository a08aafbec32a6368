import gzip
import pickle

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from regbench import DataFile, InputError, ToeplitzOperator
from regbench.io.delimited import parse_table
from regbench.io.dialect import Layout
from regbench.io.measurements import read_trajectories
from regbench.parameters.validation import validated
from regbench.problem.arrays import dense

MATRIX = np.array([[1.5, -2.25, 3e-5], [0.04, 5.125, -6.5], [7.0, 8.5, 1234.5678], [0.5, 2.0, 1.0]])


def file_of(path, text=None, encoding="utf-8", **keys):
    if text is not None:
        path.write_bytes(text.encode(encoding))
    return validated(DataFile, {"path": str(path), **keys} if keys else str(path))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    style=st.sampled_from(
        [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), ("|", ".")]
    ),
    header=st.booleans(),
    index=st.booleans(),
    title=st.sampled_from(["", "Run 3 of the µ series\n\n", "# comment, with; marks\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([0, 1]),
    columns=st.sampled_from([1, 3]),
)
def test_text_as_people_save_it(
    tmp_path_factory, style, header, index, title, ending, encoding, quoting, columns
):
    separator, decimal = style
    frame = pd.DataFrame(MATRIX, columns=["größe", "b", "c"]).iloc[:, :columns]
    text = frame.to_csv(
        sep=separator, decimal=decimal, header=header, index=index and header, quoting=quoting
    )
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    file = file_of(path, (title + text).replace("\n", ending), encoding)
    found = file.matrix("A") if columns > 1 else file.vector("x", 4)[:, None]
    np.testing.assert_array_equal(found, MATRIX[:, :columns])


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2.5,3.5\n",
        "1,5;2,5;3,5\n",
        "1,5 2,5 3,5\n",
        "0\n1.5\n2.5\n3.5\n",
        ",0\n0,1.5\n1,2.5\n2,3.5\n",
        "0,1.5\n1,2.5\n2,3.5\n",
        '"x"\n"1" 1.5\n"2" 2.5\n"3" 3.5\n',
        "name,y\na,1.5\nb,2.5\nc,3.5\n",
        "sep=;\n;1,5;\n;2,5;\n;3,5;\n;;\n",
        "0.15D+01\n0.25D+01\n0.35D+01\n",
        "0,1,2\n1.5,2.5,3.5\n",
    ],
)
def test_forms_of_a_vector(text, tmp_path):
    assert file_of(tmp_path / "x.csv", text).vector("x", 3).tolist() == [1.5, 2.5, 3.5]


def test_a_vector_that_starts_with_zero_keeps_it(tmp_path):
    assert file_of(tmp_path / "x.csv", "0\n1.5\n2\n").vector("x", 3).tolist() == [0, 1.5, 2]


@pytest.mark.parametrize(
    ("text", "cause", "keys", "expected"),
    [
        ("0,1\n1.5,2.5\n3.5,4.5\n", "set header", {"header": True}, [[1.5, 2.5], [3.5, 4.5]]),
        ("0,1\n1.5,2.5\n", "set header", {"header": False}, [[0, 1], [1.5, 2.5]]),
        ("1,0.5\n2,1.5\n3,2.5\n", "set index", {"index": True}, [[0.5], [1.5], [2.5]]),
        ("1,0.5\n2,1.5\n3,2.5\n", "set index", {"index": False}, [[1, 0.5], [2, 1.5], [3, 2.5]]),
        ("4,5\n7,25\n", "decimal comma", {"decimal": ","}, [[4.5], [7.25]]),
        ("4,5\n7,25\n", "decimal comma", {"decimal": "."}, [[4, 5], [7, 25]]),
        ("t,counts\n10,5\n20,7\n", "decimal comma", {"variable": "counts"}, [[5], [7]]),
        (",4,6\n0,1.5,2.5\n1,3.5,4.5\n", "set header", {"header": True}, [[1.5, 2.5], [3.5, 4.5]]),
        ("a b\n1 1.5 2.5\n3 3.5 4.5\n", "set index", {"index": True}, [[1.5, 2.5], [3.5, 4.5]]),
        ("1,234;7\n5;2,500\n", "thousands", {"decimal": ","}, [[1.234, 7], [5, 2.5]]),
    ],
)
def test_two_readings_are_refused_until_a_key_settles_them(text, cause, keys, expected, tmp_path):
    with pytest.raises(InputError, match=cause):
        file_of(tmp_path / "A.csv", text).matrix("A")
    assert file_of(tmp_path / "A.csv", text, **keys).matrix("A").tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no numbers"),
        ("a,b\n", "not a number"),
        ("1.5,2.5\n3.5\n4.5,1.5\n", "line 2 has 1 values"),
        ("1.5,oops\n3.5,2.5\n", "line 1: 'oops'"),
        ("NaN,NaN\n3.5,2.5\n", "line 1: 'NaN'"),
        ("#N/A,1.5\n3.5,2.5\n", "line 1: '#N/A'"),
        ("####,1.5\n3.5,2.5\n", "line 1: '####'"),
        (",,a\n0,0,1.5\n0,1,2.5\n", "several unnamed columns"),
        ("1.5,,2.5\n3.5,2.5,1.5\n", "line 1: a value is missing"),
        ("a,b,c\n1.5,2.5,\n3.5,2.5,\n", "'c' has no value"),
        ("1.5,2.5\n1+2j,2.5\n", "complex"),
        ("1.5;2,5\n3.5;2,5\n", "mixes points and commas"),
        ("1.5,1e999\n3.5,2.5\n", "holds inf"),
    ],
)
def test_damaged_text_names_the_file_and_the_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=rf"operator: .*A\.csv: .*{cause}"):
        file_of(tmp_path / "A.csv", text).matrix("operator")


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*'01,;.\t "\n\n-e#a', "2.5", "index"]), max_size=14), st.booleans()
)
def test_any_text_gives_a_table_or_a_message(pieces, is_vector):
    try:
        outcome = parse_table("".join(pieces), Layout(length=2, is_vector=is_vector)).ndim == 2
    except InputError as error:
        outcome = bool(str(error))
    assert outcome


def save_packed_matrix_market(path):
    with gzip.open(path, "wb") as stream:
        scipy.io.mmwrite(stream, scipy.sparse.coo_array(MATRIX))


def save_hdf5(path):
    with h5py.File(path, "w") as file:
        file["run/A"], file["run/y"] = MATRIX, MATRIX[0]


def save_matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["A"], columns = MATRIX.T, scipy.sparse.csc_array(MATRIX)
        file["S/data"], file["S/ir"], file["S/jc"] = columns.data, columns.indices, columns.indptr
        file["A"].attrs["MATLAB_class"] = file["S"].attrs["MATLAB_class"] = np.bytes_("double")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(len(MATRIX))
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


SAVERS = {
    "A.npy": lambda path: np.save(path, MATRIX),
    "A.npz:A": lambda path: np.savez(path, A=MATRIX, y=MATRIX[0]),
    "sparse.npz": lambda path: scipy.sparse.save_npz(path, scipy.sparse.csr_array(MATRIX)),
    "A.mat:A": lambda path: scipy.io.savemat(path, {"A": MATRIX, "y": MATRIX[0]}),
    "sparse.mat": lambda path: scipy.io.savemat(path, {"A": scipy.sparse.csc_array(MATRIX)}),
    "A.nc": lambda path: xr.DataArray(MATRIX, {"i": range(4), "j": range(3)}).to_netcdf(path),
    "A.mtx": lambda path: scipy.io.mmwrite(path, scipy.sparse.coo_array(MATRIX)),
    "A.csv.gz": lambda path: pd.DataFrame(MATRIX).to_csv(path),
    "A.tsv.xz": lambda path: pd.DataFrame(MATRIX).to_csv(path, sep="\t"),
    "A.mtx.gz": lambda path: save_packed_matrix_market(path),
    "A.xlsx": lambda path: pd.DataFrame(MATRIX).to_excel(path, startrow=2, startcol=1),
    "A.h5:run/A": lambda path: save_hdf5(path),
    "new.mat:A": lambda path: save_matlab_73(path),
    "new.mat:S": lambda path: save_matlab_73(path),
    "ascii.mat": lambda path: np.savetxt(path, MATRIX),
    "A.txt": lambda path: np.savetxt(path, MATRIX, header="a b c"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_format(name, tmp_path):
    path = tmp_path / name.split(":")[0]
    SAVERS[name](path)
    np.testing.assert_array_equal(dense(file_of(tmp_path / name).matrix("A")), MATRIX)
    if name not in ("A.txt", "ascii.mat"):
        path.write_bytes(path.read_bytes()[:60])
        with pytest.raises(InputError, match=path.name):
            file_of(tmp_path / name).matrix("A")


def test_variables_and_columns_by_name(tmp_path):
    np.savez(tmp_path / "both.npz", matrix=MATRIX, y=MATRIX[0])
    with pytest.raises(InputError, match="name one, as in FILE:VARIABLE"):
        file_of(tmp_path / "both.npz").matrix("A")
    with pytest.raises(InputError, match="did you mean 'matrix'"):
        file_of(tmp_path / "both.npz:matrx").matrix("A")
    np.savetxt(tmp_path / "numpy.csv", MATRIX, delimiter=",", header="t,y,z")
    assert file_of(tmp_path / "numpy.csv:y").vector("y", 4).tolist() == MATRIX[:, 1].tolist()
    scipy.io.mmwrite(tmp_path / "A.mtx", scipy.sparse.coo_array(MATRIX))
    renamed = (tmp_path / "A.mtx").rename(tmp_path / "A.txt")
    np.testing.assert_array_equal(file_of(renamed).matrix("A").toarray(), MATRIX)
    (tmp_path / "y.csv").write_text("t,y,note\n1,0.5,fine\n2,1.5,fine\n3,2.5,odd\n")
    assert file_of(tmp_path / "y.csv:y").columns("data", 3).tolist() == [0.5, 1.5, 2.5]


def test_pickles_and_masked_values_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    (tmp_path / "A.dat").write_bytes(pickle.dumps(MATRIX))
    xr.DataArray(np.where(MATRIX > 8, np.nan, MATRIX)).to_netcdf(tmp_path / "gaps.nc")
    for name, cause in (("objects.npy", "pickle"), ("A.dat", "pickle"), ("gaps.nc", "masked")):
        with pytest.raises(InputError, match=cause):
            file_of(tmp_path / name).matrix("A")


@pytest.mark.parametrize("heading", ["", "value\n"])
@pytest.mark.parametrize("form", ["{},222.07", "{} 222.07", "{} 222,07", "{},222,070", "{}\xa0222"])
def test_thousands_separators_do_not_make_columns(form, heading, tmp_path):
    text = heading + "".join(form.format(first) + "\n" for first in (3, 7, 5))
    with pytest.raises(InputError, match="thousands separators"):
        file_of(tmp_path / "y.csv", text).columns("data", 3)


@pytest.mark.parametrize(
    "text",
    [
        "time,value\n0.1,5.5\n0.25,3.5\n0.9,4.5\n",
        "0.1,5.5\n0.2,3.5\n0.3,4.5\n",
        "1e2 5.5\n1e1 3.5\n1e0 4.5\n",
    ],
)
def test_times_are_not_solved_for(text, tmp_path):
    with pytest.raises(InputError, match="set index"):
        file_of(tmp_path / "y.csv", text).columns("data", 3)
    for file in (
        file_of(tmp_path / "y.csv", index=True),
        file_of(tmp_path / "y.csv", variable=2),
        file_of(tmp_path / "y.csv:2"),
    ):
        assert file.columns("data", 3).tolist() == [5.5, 3.5, 4.5]
    assert file_of(tmp_path / "y.csv", index=False).columns("data", 3).shape == (3, 2)
    with pytest.raises(InputError, match="numbered 1 to 2"):
        file_of(tmp_path / "y.csv:3").columns("data", 3)


@pytest.mark.parametrize(
    ("banner", "field", "entry", "expected"),
    [
        ("%%", "real", "1.5D-03", 1.5e-3),
        ("%%", "integer", "2e3", 2000),
        ("%", "real", "0.5", 0.5),
        ("%%", "real", "2,75", "'2,75'"),
        ("%%", "real", "1.5-03", "'1.5-03'"),
        ("%%", "real", "1.5 2.5", "4 numbers on a line"),
    ],
)
def test_matrix_market_entries_are_read_whole(banner, field, entry, expected, tmp_path):
    text = (
        f"{banner}MatrixMarket matrix coordinate {field} general\r\n% made\n\n2 2 1\n2 1 {entry}\n"
    )
    file = file_of(tmp_path / "A.dat", text)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            file.matrix("A")
    else:
        assert dense(file.matrix("A")).tolist() == [[0, 0], [expected, 0]]


def test_a_large_sparse_logical_matrix(tmp_path):
    scipy.io.savemat(tmp_path / "A.mat", {"A": scipy.sparse.eye_array(50_000, dtype=bool).tocsc()})
    assert file_of(tmp_path / "A.mat").matrix("A").sum() == 50_000


def test_octave_text_is_read_only_where_it_is_a_table(tmp_path):
    text = "# Created by Octave\n# name: A\n# type: {}\n# rows: 2\n# columns: 3\n5 2 .5\n2 1 1.5\n"
    assert file_of(tmp_path / "A.mat", text.format("matrix")).matrix("A").shape == (2, 3)
    for other in (text.format("sparse matrix"), 2 * text.format("matrix")):
        with pytest.raises(InputError, match="save -v7"):
            file_of(tmp_path / "A.mat", other).matrix("A")


def test_sheets_of_a_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(MATRIX, columns=["a; b", "y", "z"]).to_excel(
            book, sheet_name="one", index=False
        )
        pd.DataFrame({"y": [1.5, "#N/A", 2]}).to_excel(book, sheet_name="two", index=False)
    np.testing.assert_array_equal(file_of(tmp_path / "book.xlsx:one").matrix("A"), MATRIX)
    assert file_of(tmp_path / "book.xlsx:one/y").vector("y", 4).tolist() == MATRIX[:, 1].tolist()
    for name, cause in (("", "uses the sheets"), (":two", "line 3: '#N/A'")):
        with pytest.raises(InputError, match=cause):
            file_of(tmp_path / f"book.xlsx{name}").matrix("A")


def test_unwritten_values_are_missing(tmp_path):
    with netCDF4.Dataset(tmp_path / "tracks.nc", "w") as file:
        file.createDimension("time", 3), file.createDimension("particle", 2)
        file.createVariable("time", float, "time")[:] = range(3)
        file.createVariable("position", "f4", ("time", "particle"))[:2] = 1.5
    positions = read_trajectories(tmp_path / "tracks.nc")[0].ravel()
    np.testing.assert_array_equal(positions, [1.5] * 4 + [np.nan] * 2)


def test_a_complex_toeplitz_kernel_is_refused():
    with pytest.raises(InputError, match="complex"):
        ToeplitzOperator(np.array([1, 2j, 3]), 5)
