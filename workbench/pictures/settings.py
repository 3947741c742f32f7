"""How pictures are to be described. The choice belongs to the data, so every method can train on it."""

from dataclasses import dataclass

from workbench.params import Settings, param

PRETRAINED = "facebook/dinov2-small"
GREY_SHAPE = (96, 64)
COLOUR_SHAPE = (224, 154, 3)


@dataclass(frozen=True, kw_only=True)
class PictureSettings(Settings):
    hog: bool = param(
        True, "Edge directions (HOG)", "Add histograms of oriented gradients, at several scales.", paper=False
    )
    align: bool = param(
        True,
        "Align",
        "For people: learn to undo a shift, turn or zoom, and compare several views of each new picture.",
        paper=False,
    )
    colour: bool = param(
        True,
        "Colour",
        "For ordinary classes: add the colours and the brightness. People are compared in grey.",
        paper=False,
    )
    zernike_order: int = param(
        0,
        "Zernike order",
        "Moments of orders 1 to this; 6 gives 15 magnitudes. 0 grows with the number of people.",
        high=20,
        auto=True,
        paper=6,
    )
    basis_images: int = param(
        0,
        "Basis images",
        "Coefficients of the discriminant NMF, at most a third of the training pictures. "
        "0 grows with the number of people.",
        high=200,
        auto=True,
        paper=16,
    )
    copies: int = param(
        16,
        "Augmentation",
        "How many shifted, scaled and turned versions of each training picture are added. "
        "Large sets get fewer.",
        high=50,
        paper=0,
    )
    discriminant: bool = param(
        True,
        "Discriminant analysis",
        "Give the networks a picture's similarity to each person or class, by discriminant analysis, "
        "in place of the features themselves.",
        paper=False,
        advanced=True,
    )
    fisher: float = param(
        1.0,
        "Fisher term",
        "How strongly the NMF draws each person's coefficients together, and different people's apart.",
        high=100,
        advanced=True,
    )
    pretrained: str = param(
        "",
        "Pretrained model",
        f"Add a DINOv2 model's features: {PRETRAINED}, which training then downloads once (88 MB), "
        "or a folder with config.json and model.safetensors.",
        advanced=True,
    )
