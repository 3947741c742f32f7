"""The folder of the example pictures, for scripts."""

from workbench.pictures.image_set import SYNTHETIC_EARS as SYNTHETIC_EARS
