"""A run's past generations, within a memory budget."""

from workbench.methods.contract import Generation

BUDGET_BYTES = 48_000_000


class Replay:
    """Keeps every generation while they fit, then every second, every fourth and so on.

    One thread adds while another reads, so the frames are replaced whole and never thinned in place.
    """

    def __init__(self) -> None:
        self._frames: dict[int, Generation] = {}
        self._best: dict[int, Generation] = {}
        self._pinned: dict[int, Generation] = {}
        self._bytes = 0
        self._stride = 1

    def add(self, number: int, generation: Generation, best: bool) -> None:
        """The latest generation and the best one are always kept."""
        if best:
            self._best = {number: generation}
        self._pinned = self._best | {number: generation}
        if (number - 1) % self._stride == 0:
            self._frames[number] = generation
            self._bytes += _size(generation)
        if self._bytes > BUDGET_BYTES:
            self._stride *= 2
            self._frames = {n: frame for n, frame in self._frames.items() if (n - 1) % self._stride == 0}
            self._bytes = sum(map(_size, self._frames.values()))

    def at(self, number: int) -> tuple[int, Generation] | None:
        """The last kept generation up to `number`, with its own number."""
        if latest := self._pinned.get(number):  # a live plot asks many times a second
            return number, latest
        frames = self._frames | self._pinned
        found = max((n for n in frames if n <= number), default=min(frames, default=None))
        return None if found is None else (found, frames[found])

    def forget(self) -> None:
        """Free all but the best and the last generation."""
        self._frames, self._bytes = {}, 0


def _size(generation: Generation) -> int:
    distances = generation.population.distances.nbytes if generation.population else 0
    predictions = 2 * generation.out_of_fold.outputs.nbytes if generation.out_of_fold else 0
    return generation.ensemble.nbytes + distances + predictions
