"""A file to predict from is read in the light of the model: rightly, or not at all."""

import numpy as np
import pytest

from workbench.errors import DataError
from workbench.evaluation.prediction import predict
from workbench.tables.matching.new_rows import read_new_rows, typed_row
from workbench.tables.reading.options import ReadOptions
from workbench.tables.reading.reader import Pasted

ROWS = {"colour": ["blue", "red"], "a": [2.5, 7], "size": ["small", "large"], "b": [110.5, 131]}


def predicted(model, text):
    return predict(model, read_new_rows([Pasted(text)], model.schema))


def assert_same(result, model, columns):
    expected = model.prediction(model.schema.matrix(columns))
    field = "probabilities" if model.schema.target.classes else "value"
    np.testing.assert_allclose(getattr(result.prediction, field), getattr(expected, field))


@pytest.mark.parametrize(
    "text",
    [
        "b,a,extra,size,colour\n110.5,2.5,x,small,blue\n131,7,y,large,red",
        "B,A,Size,COLOUR\n110.5,2.5,Small,BLUE\n131,7,large.,red",
        "blue,2.5,small,110.5\nred,7,large,131",
        "blue,2.5,small,110.5,won\nred,7,large,131,lost",
        "blue,2.5,small,110.5,\nred,7,large,131,",
        "blue,2.5,small,110.5,?\nred,7,large,131,?",
        "colour;a;size;b\nblue;2,5;small;110,5\nred;7;large;131",
        "New shirts\n\ncolour,a,size,b\nblue,2.5,small,110.5\nred,7,large,131",
        "blue 2.5 small 110.5\nred 7 large 131",
    ],
)
def test_every_form_of_the_same_rows_gives_the_same_predictions(model_of, shirts, text):
    model = model_of(shirts)
    result = predicted(model, text)
    assert_same(result, model, ROWS)
    assert not result.flags


@pytest.mark.parametrize("header", ["", "colour,a,size,b\n"])
@pytest.mark.parametrize(
    "line", ["blue,2.5,small,110.5", "blue,,small,", "green,2.5,small,110.5", "blue,?,,1"]
)
def test_a_single_row(model_of, shirts, header, line):
    model = model_of(shirts)
    assert_same(predicted(model, header + line), model, dict(zip(ROWS, zip(line.split(",")), strict=True)))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("red,small", 1),
        ("green,small\nred,large", 2),
        ("colour,size\nred,small", 1),
        ("blue,large\nred,small", 2),
    ],
)
def test_a_first_row_of_words_is_not_lost_as_a_header(model_of, shirts, text, rows):
    model = model_of(shirts, roles={"a": "ignored", "b": "ignored"})
    assert len(predicted(model, text).prediction.value) == rows


def test_a_sparse_first_row_is_not_lost_as_a_title(model_of, shirts):
    assert len(predicted(model_of(shirts), "blue,,,\n" + "red,7,large,131\n" * 5).prediction.value) == 6


def test_names_that_are_numbers(model_of):
    training = "400,500,600,y\n" + "\n".join(
        f"{390 + 9 * i},{480 + i * i},{600 - i},{i}.5" for i in range(20)
    )
    model = model_of(training, ReadOptions(header="yes"))
    assert_same(
        predicted(model, "600,400,500\n590,410,510"), model, {"400": [410], "500": [510], "600": [590]}
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour,a,size\nred,2,small", "lacks 1 input of the model: 'b'"),
        ("farbe,x,groesse,y\nred,2,small,120", "lacks 4 inputs"),
        ("colour,a,size,b", "no rows"),
        ("red,2,small", "3 columns cannot be matched"),
        ("red,120,small,2\nblue,121,large,3", "out of place"),
        ("small,2,red,120\nlarge,3,blue,121", "out of place"),
        ("colour,a,size,b\nred,2,small,120\nred,two,small,120", "column 'a', row 2: 'two' is not a number"),
        ("colour,a,size,b,a\nred,2,small,120,3", "Two columns are named 'a'"),
    ],
)
def test_refusals_name_the_cause(model_of, shirts, text, cause):
    with pytest.raises(DataError, match=cause):
        predicted(model_of(shirts), text)


def test_a_name_that_differs_in_case_is_not_taken_from_another_column(model_of):
    model = model_of("x,z,X\n" + "\n".join(f"{i}.5,{i * i},{i % 7}.25" for i in range(12)))
    with pytest.raises(DataError, match="lacks 1 input"):
        predicted(model, "X,z\n1,2")


@pytest.fixture
def graded():
    """No header; an ID, nine grades from 1 to 10, and a class coded 2 or 4."""
    rng = np.random.default_rng(1)
    ids, grades = rng.choice(900_000, 60, replace=False) + 100_000, rng.integers(1, 11, (60, 9))
    return np.column_stack([ids, grades, rng.choice([2, 4], 60)])


def as_text(cells):
    return "\n".join(",".join(map(str, row)) for row in cells)


@pytest.mark.parametrize(("first", "end"), [(1, 10), (0, 10), (0, 11)])
def test_a_headerless_file_may_leave_out_the_id_and_the_target(model_of, graded, first, end):
    model = model_of(as_text(graded))
    matching = read_new_rows([Pasted(as_text(graded[:, first:end]))], model.schema)
    np.testing.assert_allclose(
        predict(model, matching).prediction.probabilities, model.predict_proba(graded[:, 1:10])
    )
    assert f"column {2 - first} → x2" in matching.description


def test_columns_that_could_stand_in_two_places_are_refused_until_chosen(model_of, graded, command):
    model, text = model_of(as_text(graded)), as_text(graded[:, 1:])
    refused = command(model, text)
    assert (refused.code, refused.out) == (2, "")
    assert "2-10 or 1-9" in refused.err
    chosen = command(model, text, "--inputs", "1-9", "--target", "10")
    assert [row["prediction"] for row in chosen.rows] == list(model.predict(graded[:, 1:10]))
    assert "On 60 rows with a known target" in chosen.err
    assert list(chosen.rows[0])[:10] == [f"x{number}" for number in range(2, 12)]  # the model's names


@pytest.mark.parametrize("seed", range(60))
def test_no_choice_of_headerless_columns_is_ever_shifted(model_of, graded, seed):
    model, rng = model_of(as_text(graded)), np.random.default_rng(seed)
    rows = graded[: rng.choice([1, 2, 8, 60])]
    cells, inputs = rows.astype(str), rows[:, 1:10].astype(float)
    if rng.random() < 0.5:
        empty = rng.choice([1, 5, 9])
        cells[:, empty], inputs[:, empty - 1] = "", np.nan
    kept = list(range(rng.integers(2), 10 + rng.integers(2)))
    lacks_input = kept[0] == 0 and len(kept) == 10 and rng.random() < 0.5
    if lacks_input:
        kept.remove(4)
    try:
        result = predicted(model, as_text(cells[:, kept]))
    except DataError:
        return
    assert not lacks_input
    np.testing.assert_allclose(result.prediction.probabilities, model.predict_proba(inputs))


@pytest.mark.parametrize("header", ["", "colour,a,size,b\n"])
def test_a_column_that_is_empty_in_this_file_keeps_its_place(model_of, shirts, header):
    model = model_of(shirts)
    result = predicted(model, header + "blue,,small,110.5\nred,,large,131\n" * 4)
    assert_same(result, model, {name: cells * 4 for name, cells in ROWS.items()} | {"a": [None] * 8})
    assert "Column 'a' has no values at all" in result.notes[0]


@pytest.mark.parametrize("cells", [["NA"], ["01"], ["1"], ["NA", "1", "1"], ["01", "NA", "1"]])
def test_labels_that_look_like_missing_values_or_numbers(model_of, cells):
    model = model_of("code,v,y\n" + "\n".join(f"{('NA', '01', '1')[i % 3]},{i},{i}.5" for i in range(9)))
    assert set(model.schema.inputs[0].categories) == {"NA", "01", "1"}
    result = predicted(model, "code,v\n" + "\n".join(f"{cell},3" for cell in cells))
    assert_same(result, model, {"code": cells, "v": [3] * len(cells)})
    assert not result.flags
    assert result.table.columns[0].texts() == cells


def test_a_number_finds_its_category_however_it_is_spelt(model_of):
    training = "grade,v,y\n" + "\n".join(f"{1 + i % 3},{i},{i}.5" for i in range(9))
    model = model_of(training, kinds={"grade": "categorical"})
    assert_same(
        predicted(model, "grade,v\n1.0,3\n2.00,3\nNA,3"), model, {"grade": ["1", "2", ""], "v": [3] * 3}
    )


def test_the_training_files_missing_value_markers_apply(model_of, shirts):
    model = model_of(shirts + "\nred,-200,odd,120,won", ReadOptions(missing="-200, odd"))
    gaps = {"colour": ["red"], "a": [None], "size": [None], "b": [120]}
    assert_same(predicted(model, "colour,a,size,b\nred,-200.0,odd,120"), model, gaps)
    assert_same(predict(model, typed_row(["red", "-200", "odd", "120"], model.schema)), model, gaps)


def test_labels_that_training_kept_apart_stay_apart(model_of):
    training = "gene,v,y\n" + "\n".join(f"{'aA'[i % 2]},{i},{i}.5" for i in range(9))
    model = model_of(training, ReadOptions(merge_labels=False))
    assert_same(predicted(model, "gene,v\na,1\na,1\nA,1"), model, {"gene": ["a", "a", "A"], "v": [1] * 3})


def test_a_typed_row(model_of, shirts):
    model = model_of(shirts)
    result = predict(model, typed_row([" Blue", "2,5", "small", "110.5"], model.schema))
    assert_same(result, model, {name: cells[:1] for name, cells in ROWS.items()})
    with pytest.raises(DataError, match="decimals or thousands"):
        typed_row(["blue", "1,234", "small", "1"], model.schema)
    with pytest.raises(DataError, match="'abc' is not a number"):
        predict(model, typed_row(["blue", "abc", "small", "1"], model.schema))


def test_a_point_that_may_mark_thousands_is_not_guessed_at(model_of, command):
    model = model_of("price;v;y\n" + "\n".join(f"{i}.250;{i},5;{i},25" for i in range(1, 9)))
    assert model.schema.inputs[0].low == 1250
    assert "may mark thousands" in command(model, "price;v\n2.500;3").err
    (row,) = command(model, "price;v\n2.500;3", "--decimal", "comma").rows
    assert float(row["prediction"]) == pytest.approx(model.predict([[2500, 3]])[0])


WEIGHTS = "weight;price\n" + "".join(f"{n},5;{3 * n},25\n" for n in range(1, 30))


@pytest.mark.parametrize("text", ["weight\n1,5\n2,5", "weight\n1.5 kg\n2.5 kg", "weight,price\n1.5,4\n2.5,7"])
def test_a_lone_column_is_not_split_at_its_commas_or_spaces(model_of, text):
    model = model_of(WEIGHTS, target="price")
    assert_same(predicted(model, text), model, {"weight": [1.5, 2.5]})


def test_a_lone_column_without_a_header_could_be_two(model_of):
    with pytest.raises(DataError, match="'1,5' could mark decimals or stand between two columns"):
        predicted(model_of(WEIGHTS, target="price"), "1,5\n2,5")


def test_another_unit_is_refused_and_a_new_one_flagged(model_of):
    bare, in_kg = (model_of(WEIGHTS.replace(",5;", f",5{unit};"), target="price") for unit in ("", " kg"))
    assert not predicted(in_kg, "weight,id\n5 kg,a\n7 kg,b").flags
    with pytest.raises(DataError, match="is in g, but was in kg"):
        predicted(in_kg, "weight,id\n5 g,a\n7 g,b")
    assert [flag.brief for flag in predicted(bare, "weight,id\n5%,a\n7%,b").flags] == ["weight in %"]


def test_a_value_is_flagged_just_outside_the_training_range(model_of):
    result = predicted(model_of(WEIGHTS, target="price"), "weight\n15\n30\n33\n90")
    assert result.results[-1].texts() == ["", "", "weight outside its range", "weight far outside its range"]
