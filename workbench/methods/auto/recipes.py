"""The genes of a recipe for training networks, how recipes breed, and what they say in words."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.families import Family
from workbench.engine.networks.embedding import Embedding
from workbench.model.ensemble import Activation

# Neighbouring values are alike, since a mutation moves a gene by one place.
_INPUTS = (
    *(Embedding(whitened=floor) for floor in (1e-5, 1e-3, 0.05)),
    Embedding(),
    *(Embedding(bins, slope=0.5) for bins in (3, 6, 16, 32)),
    *(Embedding(bins, slope=0) for bins in (48, 24, 8)),
)
_VALUES: tuple[tuple[Any, ...], ...] = (
    _INPUTS,
    ("relu", "tanh"),
    (False, True),
    (0.25, 0.5, 1, 2),
    (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
    ("", "inputs", "links"),
    (0, 0.05, 0.2, 0.3),
    (0.5, 1, 2, 3),
    (0.12, 0.25, 0.4, 0.6, 1),
)
_COUNTS = np.array(list(map(len, _VALUES)))
_DECAY = 4  # the gene's place
_MOTHERS_SHARE = 0.75


class Recipe(NamedTuple):
    inputs: Embedding
    activation: Activation
    deep: bool
    size: float  # this and `steps` and `pace` are factors on what `gasen` would use
    decay: float
    sparse: Literal["", "links", "inputs"]
    dropout: float
    steps: float
    pace: float

    @classmethod
    def of(cls, genes: Sequence[int] | Array) -> Self:
        return cls(*(values[gene] for values, gene in zip(_VALUES, genes, strict=True)))

    @property
    def genes(self) -> Array:
        return np.array([values.index(value) for values, value in zip(_VALUES, self, strict=True)])

    def twins(self) -> tuple[Self, Self]:
        """With less weight decay and with more. They differ in nothing else, so they train as one batch."""
        genes = self.genes
        genes[_DECAY] = genes[_DECAY].clip(1, _COUNTS[_DECAY] - 2)
        step = np.arange(len(genes)) == _DECAY
        return self.of(genes - step), self.of(genes + step)

    def family(self) -> Family:
        less, more = self.twins()
        decays = less.decay, more.decay
        return Family(
            "", self.inputs, decays, self.activation, self.deep, self.dropout, self.sparse, self.pace
        )

    @property
    def traits(self) -> tuple[str, str, str, str]:
        """Its size, depth, activation and inputs, each in a word or two, or empty where it is the usual."""
        inputs = "binned" if self.inputs.bins else "decorrelated" if self.inputs.whitened else "plain"
        size = "small" if self.size < 1 else "large" if self.size > 1 else ""
        return size, "two-layer" * self.deep, "smooth" * (self.activation == "tanh"), inputs

    def __str__(self) -> str:
        drives = f", which drives whole {self.sparse} to zero" * bool(self.sparse)
        dropout = f"; {self.dropout:.0%} input dropout" * bool(self.dropout)
        length = "briefly" if self.steps < 1 else "for long" if self.steps > 1 else "for the usual time"
        rate = "at a low rate" if self.pace < 0.4 else "at the usual rate"
        return (
            f"{_worded(self.traits)}, trained {length} {rate}; weight decay {self.decay:g}{drives}{dropout}"
        )


def first_recipes(classification: bool) -> list[Recipe]:
    """Much like `gasen`'s five families."""
    whitened = Recipe(_INPUTS[2], "relu", False, 1, 0.3, "", 0, 1, 1)
    deep = Recipe(Embedding(), "relu", True, 1, 0.3, "inputs", 0, 1, 0.6)
    if classification:
        return [
            whitened._replace(inputs=Embedding(6, 0.5), sparse="links"),
            whitened,
            deep._replace(inputs=Embedding(6, 0.5)),
            whitened._replace(inputs=Embedding(8, 0), decay=0.1, dropout=0.3),
            deep,
        ]
    return [
        deep._replace(activation="tanh", deep=False, decay=0.03),
        whitened,
        deep._replace(inputs=Embedding(16, 0.5), decay=0.1, pace=0.25),
        whitened._replace(inputs=Embedding(24, 0), decay=0.03, dropout=0.2, pace=0.4),
        deep,
    ]


def bred(mother: Recipe, father: Recipe, mutation: float, rng: np.random.Generator) -> Recipe:
    """Uniform crossover that favours the mother; then each gene moves by one place with chance `mutation`."""
    genes = np.where(rng.random(len(_COUNTS)) < _MOTHERS_SHARE, mother.genes, father.genes)
    genes += (rng.random(len(genes)) < mutation) * rng.choice([-1, 1], len(genes))
    return Recipe.of(genes.clip(0, _COUNTS - 1))


def random_recipe(rng: np.random.Generator) -> Recipe:
    return Recipe.of(rng.integers(_COUNTS))


def winning(recipes: Sequence[Recipe], shares: Array) -> str:
    """The traits that have the most say in an ensemble: "small smooth networks on decorrelated inputs"."""
    says = [Counter[str]() for _ in recipes[0].traits]
    for recipe, share in zip(recipes, shares.tolist(), strict=True):
        for say, trait in zip(says, recipe.traits, strict=True):
            say[trait] += share
    return _worded([say.most_common(1)[0][0] for say in says])


def _worded(traits: Sequence[str]) -> str:
    return " ".join(filter(None, [*traits[:-1], "networks on", traits[-1], "inputs"]))
