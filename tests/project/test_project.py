import workbench
from workbench.evaluation.fitting import Recipe
from workbench.methods.registry import METHODS
from workbench.project.project import Project, unnamed_method


def test_the_preselected_method_follows_the_data_until_another_is_chosen(real_preselection):
    project, table, ears = Project(), workbench.read("iris"), workbench.read("synthetic-ears")
    for data, key in ((table, "auto"), (ears, "gasen"), (workbench.read("one-hard-point"), "hard-soft")):
        project.open(data)
        assert project.recipe.method.key == key
    project.open(table)
    assert project.recipe.method.key == "auto"
    project.recipe = Recipe(METHODS["ncl"], METHODS["ncl"].settings())
    project.open(ears)
    assert project.recipe.method.key == "ncl"


def test_what_only_gasen_has_needs_no_method_named(real_preselection):
    asked = [("default", ["generations"]), ("default", ["typo"]), ("default", ["networks"]), ("paper", [])]
    keys = [unnamed_method(workbench.read("iris"), *each).key for each in asked]
    assert keys == ["auto", "auto", "gasen", "gasen"]
