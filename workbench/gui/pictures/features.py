"""The settings of the picture features, beside the basis images that they give."""

import math

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.splits import hold_out
from workbench.gui.dialogs import ask_folder
from workbench.gui.forms import Choice, SettingsForm
from workbench.gui.jobs import Latest
from workbench.gui.pictures.painting import PictureBox, to_grey
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, column, row, scrolled
from workbench.pictures.basis import Basis, find_basis
from workbench.pictures.image_set import ImageSet
from workbench.pictures.settings import PRETRAINED, PictureSettings

_PRETRAINED_CHOICES = ("None", "DINOv2-small (downloads 88 MB)", "From a folder…")
_EXPORTS = (
    "Its weights go into the model, which then works offline. The model file, ONNX and Python exports all "
    "support it, and each is larger by those weights."
)


class FeaturesView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed, state.recipe_changed, state.rows_selected)
        self.state = state
        self.basis: Basis | None = None
        self._wanted: object = None
        self._finding = Latest(state.jobs)
        self.form = SettingsForm(PictureSettings())
        self.form.changed.connect(self._change)
        self.pretrained = Choice(name="Pretrained features")
        self.pretrained.addItems(_PRETRAINED_CHOICES)
        self.pretrained.activated.connect(self._choose_pretrained)
        self._exports = Text(look="faint")
        extra = Text("Pretrained features", "bold"), self.pretrained, self._exports
        settings = scrolled(column(Text("Features", "bold"), self.form, *extra, None, margin=4))
        settings.setFixedWidth(300)

        self.parts = PictureBox("Basis images", 160, 120)
        self.seen, self.rebuilt = PictureBox("Picture", 100, 96), PictureBox("Reconstruction", 100, 96)
        self.about, self.caption = Text(look="faint"), Text(look="faint")
        pair = row(self.seen, self.rebuilt, (self.caption, 1))
        right = column(
            Text("Basis images", "bold"),
            self.about,
            (self.parts, 3),
            Text("Reconstruction", "bold"),
            (pair, 2),
        )
        self.setLayout(row(settings, (right, 1), margin=6))

    def refresh(self) -> None:
        images, project = self.state.data, self.state.project
        if not isinstance(images, ImageSet):
            return
        name = images.features.pretrained
        self.form.show_settings(images.features)
        self.pretrained.setCurrentIndex(0 if not name else 1 if name == PRETRAINED else 2)
        source = "Training downloads it once, from Hugging Face." if name == PRETRAINED else f"From {name}."
        self._exports.setText(
            f"{source} {_EXPORTS}" if name else "More accurate on loose photographs, and slower."
        )
        wanted = images, project.holdout, project.recipe.seed
        if wanted != self._wanted:
            self._wanted = wanted
            self._show_nothing("Finding the basis images…")
            _, holdout, seed = wanted
            self._finding.start(
                "",
                lambda progress: find_basis(images, hold_out(images, holdout).train, seed, progress),
                self._show_basis,
                self._show_nothing,
            )
        self._show_reconstruction()

    def _change(self, settings: PictureSettings) -> None:
        if isinstance(images := self.state.data, ImageSet) and settings != images.features:
            self.state.edit(images.with_features(settings))

    def _choose_pretrained(self, index: int) -> None:
        name = ("", PRETRAINED)[index] if index < 2 else ask_folder(self, "The folder of a DINOv2 model")
        if name is not None and isinstance(images := self.state.data, ImageSet):
            self._change(images.features.changed({"pretrained": str(name)}))
        self.refresh()

    def _show_nothing(self, reason: str) -> None:
        self.basis = None
        self.parts.show_pixels(None, reason)
        for box in (self.seen, self.rebuilt):
            box.show_pixels(None)
        for text in (self.about, self.caption):
            text.clear()

    def _show_basis(self, basis: Basis) -> None:
        self.basis = basis
        self.parts.show_pixels(_mosaic(basis.parts))
        self.about.setText(
            f"{len(basis.parts)} parts, learnt from the {basis.trained_on:,} training pictures. A picture's "
            f"share of each is fused with its {basis.moments} Zernike magnitudes."
        )
        self._show_reconstruction()

    def _show_reconstruction(self) -> None:
        if self.basis is None:
            return
        pictures = self.basis.images.pictures
        chosen = next(
            row for row in (*self.state.rows, *range(len(pictures))) if pictures[row].cut is not None
        )
        seen, rebuilt = self.basis.reconstruct(chosen)
        for box, light in ((self.seen, seen), (self.rebuilt, rebuilt.clip(0))):
            box.show_pixels(_upright(light**2, seen.max() ** 2))  # the features take the square root
        self.caption.setText(
            f"{pictures[chosen].path} as the factorisation sees it, then as the sum of its parts. "
            "Select another picture in the gallery to see that one."
        )


def _upright(values: Array, white: float) -> Array:
    """The factorisation sees a square, which is shown half as high again, as ears are."""
    return to_grey(values, white).repeat(3, axis=0).repeat(2, axis=1)


def _mosaic(parts: Array) -> Array:
    across = min(len(parts), math.ceil(math.sqrt(2.5 * len(parts))) + 1)
    tiles = [np.pad(_upright(part, part.max()), 2, constant_values=255) for part in parts]
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % across)
    return np.vstack([np.hstack(tiles[start : start + across]) for start in range(0, len(tiles), across)])
