"""The genes of a recipe for training networks, how recipes breed, and what they say in words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias, TypeVar, cast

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
    (0.12, 0.25, 0.4, 0.6, 1, 1.6, 2.5),
    (False, True),
)
_DECAY = 4  # the gene's place
_SOLVED_VALUES: tuple[tuple[Any, ...], ...] = (("relu", "tanh"), (0.15, 0.4, 1, 3, 8), (0.5, 1), (0, 2))
_RULE_VALUES: tuple[tuple[Any, ...], ...] = ((1, 2, 3, 4, 6), (1, 3, 10, 30, 100))


class Recipe(NamedTuple):
    """For networks that learn by gradient descent."""

    inputs: Embedding
    activation: Activation
    deep: bool
    size: float  # this and `pace` are factors on what `gasen` would use
    decay: float
    sparse: Literal["", "links", "inputs"]
    dropout: float
    pace: float
    log_link: bool = False  # in regression: whether the inputs' effects multiply

    def shaped_as(self, other: Self) -> Self:
        """With the genes that fix what the weights mean taken from `other`."""
        return self._replace(
            inputs=other.inputs,
            activation=other.activation,
            deep=other.deep,
            size=other.size,
            log_link=other.log_link,
        )

    def twins(self) -> tuple[Self, Self]:
        """With less weight decay and with more. They differ in nothing else, so they train as one batch."""
        genes = genes_of(self)
        genes[_DECAY] = genes[_DECAY].clip(1, len(_VALUES[_DECAY]) - 2)
        step = np.arange(len(genes)) == _DECAY
        return from_genes(type(self), genes - step), from_genes(type(self), genes + step)

    def family(self) -> Family:
        less, more = self.twins()
        decays = less.decay, more.decay
        return Family(
            "",
            self.inputs,
            decays,
            self.activation,
            self.deep,
            self.dropout,
            self.sparse,
            self.pace,
            self.log_link,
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
        rate = "a low" if self.pace < 0.4 else "a high" if self.pace > 1 else "the usual"
        link = ", with a logarithmic link" * self.log_link
        held_back = f"weight decay {self.decay:g}{drives}{dropout}"
        return f"{_worded(self.traits)}{link}, trained at {rate} rate; {held_back}"


class SolvedRecipe(NamedTuple):
    """For a regression network with a random hidden layer, whose output layer is solved by least squares."""

    activation: Activation
    sharpness: float
    focus: float  # the power of the inputs' relevance by which nodes read them
    fan_in: int  # how many inputs a node reads; 0 for all

    def twins(self) -> tuple[Self, Self]:
        """They share the inputs' relevance, which takes as long to fit as they do."""
        return self._replace(activation="relu"), self._replace(activation="tanh")

    @property
    def traits(self) -> tuple[str, str, str, str]:
        return "large", "random-feature", "smooth" * (self.activation == "tanh"), "plain"

    def __str__(self) -> str:
        focus = "mainly" if self.focus == 1 else "preferring"
        reads = f"{self.fan_in} inputs" if self.fan_in else "all inputs"
        return (
            f"{_worded(self.traits)}, solved by least squares; each node reads {reads}, "
            f"{focus} those that matter, with sharpness {self.sharpness:g}"
        )


class RuleRecipe(NamedTuple):
    """For networks whose hidden nodes are rules, placed by boosting."""

    depth: int  # the most thresholds in a rule
    decay: float

    @property
    def traits(self) -> tuple[str, str, str, str]:
        return "", "rule", "", "thresholded"

    def __str__(self) -> str:
        rule = f"up to {self.depth} thresholds at once" if self.depth > 1 else "one threshold"
        return (
            f"{_worded(self.traits)}, grown by boosting; each node tests {rule}; weight decay {self.decay:g}"
        )


AnyRecipe: TypeAlias = Recipe | SolvedRecipe | RuleRecipe
R = TypeVar("R", bound=AnyRecipe)
_GENES: dict[type, tuple[tuple[Any, ...], ...]] = {
    Recipe: _VALUES,
    SolvedRecipe: _SOLVED_VALUES,
    RuleRecipe: _RULE_VALUES,
}
FIRST_SOLVED = SolvedRecipe("tanh", 0.4, 1, 0), SolvedRecipe("tanh", 3, 1, 0), SolvedRecipe("tanh", 1, 1, 2)
FIRST_SKEWED = (
    Recipe(Embedding(6, 0.5), "relu", True, 1, 0.1, "inputs", 0, 0.25, log_link=True),
    Recipe(Embedding(), "tanh", False, 1, 0.1, "inputs", 0, 0.4, log_link=True),
)
FIRST_RULES = RuleRecipe(4, 3), RuleRecipe(6, 10)


def genes_of(recipe: AnyRecipe) -> Array:
    return np.array([values.index(value) for values, value in zip(_GENES[type(recipe)], recipe, strict=True)])


def from_genes(kind: type[R], genes: Sequence[int] | Array) -> R:
    """Genes that an earlier release lacked take their first value."""
    genes = np.pad(genes, (0, len(_GENES[kind]) - len(genes)))
    return cast(R, kind._make(values[gene] for values, gene in zip(_GENES[kind], genes, strict=True)))


def first_recipes(classification: bool) -> list[Recipe]:
    """Much like `gasen`'s five families."""
    whitened = Recipe(_INPUTS[2], "relu", False, 1, 0.3, "", 0, 1)
    deep = Recipe(Embedding(), "relu", True, 1, 0.3, "inputs", 0, 0.6)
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


def mutated(parent: R, rate: float, rng: np.random.Generator) -> R:
    """Each gene moves by one place with chance `rate`. Crossover on top of this gains nothing measurable."""
    counts = np.array(list(map(len, _GENES[type(parent)])))
    genes = genes_of(parent) + (rng.random(len(counts)) < rate) * rng.choice([-1, 1], len(counts))
    return from_genes(type(parent), genes.clip(0, counts - 1))


def random_recipe(kind: type[R], rng: np.random.Generator) -> R:
    return from_genes(kind, rng.integers(list(map(len, _GENES[kind]))))


def winning(recipes: Sequence[AnyRecipe], shares: Array) -> str:
    """The traits that have the most say in an ensemble: "small smooth networks on decorrelated inputs"."""
    voters = list(zip(recipes, shares.tolist(), strict=True))
    kind = _most((type(recipe), share) for recipe, share in voters)  # since kinds' traits do not mix
    traits = [(recipe.traits, share) for recipe, share in voters if type(recipe) is kind]
    return _worded([_most((own[at], share) for own, share in traits) for at in range(len(traits[0][0]))])


def _most(votes: Iterable[tuple[Any, float]]) -> Any:
    totals: defaultdict[Any, float] = defaultdict(float)
    for choice, share in votes:
        totals[choice] += share
    return max(totals, key=totals.__getitem__)


def _worded(traits: Sequence[str]) -> str:
    return " ".join(filter(None, [*traits[:-1], "networks on", traits[-1], "inputs"]))
