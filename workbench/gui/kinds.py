"""The parts of the window that each kind of data brings.

They are named, and imported when first shown, so that the window need not wait for any.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Panels(NamedTuple):
    data: str  # the Data tab
    predict: str  # the Predict tab, with `open_paths` and `paste`
    inspect: Mapping[str, str] = {}  # further pages of the Inspect tab, by title
    thumbnail: str = ""  # a function of the data, a row and a side, for lists of rows


OF_PEOPLE = "Verification and strangers"  # a page that ordinary classes lack
PANELS = {
    "table": Panels("data.tab:TableTab", "predict.table_pages:TablePages"),
    "pictures": Panels(
        "pictures.gallery:GalleryView",
        "pictures.identify:IdentifyView",
        {
            "Match curve": "pictures.match_view:MatchCurveView",
            OF_PEOPLE: "pictures.measures_view:MeasuresView",
        },
        "pictures.painting:thumbnail",
    ),
}


def build(name: str, *arguments: Any) -> Any:
    return resolve_name(f"workbench.gui.{name}")(*arguments)
