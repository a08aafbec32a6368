"""Cutting a study into blocks, and blocks into shards.

A block is a fixed run of one case's replicates, and is always computed as a whole. A shard is a
run of blocks. So every sharding does the same arithmetic, and gives the same bits. Only a study
that has grown keeps the shorter blocks that it had finished.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from regbench.families.base import Size
from regbench.problem.arrays import Array
from regbench.problem.problem import can_factor
from regbench.study import memory

BLOCK_REPLICATES, BLOCK_ENTRIES = 250, 2_000_000
SHARD_SECONDS, SHARD_BYTES = 15.0, 100_000_000

# The case, and its first and past-the-last replicates.
Block = tuple[str, int, int]


@dataclass
class Shard:
    """Rough costs of one job: its time, its stored data, and the size and width of its solves."""

    blocks: list[Block] = field(default_factory=list)
    seconds: float = 0.0
    stored_bytes: float = 0.0
    solves: set[tuple[Size, int]] = field(default_factory=set)

    def megabytes(self, methods: Sequence[object]) -> int:
        solving = max(memory.solving(*solve, methods) for solve in self.solves)
        return int(memory.COMPUTING + 2e-6 * self.stored_bytes + solving)

    @property
    def minutes(self) -> int:
        # Adaptive factors thirty priors, and a cluster's core may be slow.
        return int(5 + 30 * self.seconds / 60)

    def add(self, other: Shard) -> None:
        self.blocks += other.blocks
        self.seconds += other.seconds
        self.stored_bytes += other.stored_bytes
        self.solves |= other.solves


def block_length(size: Size) -> int:
    if size.shared:
        return min(max(BLOCK_ENTRIES // max(size.rows, size.unknowns), 1), BLOCK_REPLICATES)
    return min(max(int(2 / (size.seconds + 1e-3)), 1), 50)


def _block(case: str, start: int, stop: int, size: Size) -> Shard:
    count, entries, length = stop - start, size.rows * size.unknowns, size.rows + size.unknowns
    operators = 1 if size.shared else count
    stored = 8 * (count * length + operators * (length if size.implicit else entries))
    if size.diagonal:
        seconds = 2e-5 * length + count * 1e-7 * length
    elif can_factor(size.rows, size.unknowns):
        rank = min(size.rows, size.unknowns)
        seconds = operators * (2e-3 + 2e-10 * entries * rank) + count * (5e-4 + 1e-9 * entries)
    else:
        seconds = count * 2e-5 * length
    solves = {(size, count // operators)}
    return Shard([(case, start, stop)], operators * size.seconds + seconds, stored, solves)


def make_shards(
    sizes: dict[str, Size],
    replicates: int,
    wanted: int | None,
    finished: Iterable[list[Block]] = (),
) -> list[Shard]:
    """Those of the `finished` shards that fit into the study, and new ones for all else."""
    shards, missing = [], {case: np.ones(replicates, dtype=bool) for case in sizes}
    for blocks in finished:
        if all(
            stop <= replicates and missing[case][start:stop].all() for case, start, stop in blocks
        ):
            shards.append(Shard())
            for case, start, stop in blocks:
                shards[-1].add(_block(case, start, stop, sizes[case]))
                missing[case][start:stop] = False
    new = [block for case, size in sizes.items() for block in _blocks(case, size, missing[case])]
    shards += _bundled(new, wanted and max(wanted - len(shards), 1))
    order = {case: index for index, case in enumerate(sizes)}
    return sorted(shards, key=lambda shard: min((order[c], start) for c, start, _ in shard.blocks))


def _blocks(case: str, size: Size, missing: Array) -> Iterator[Shard]:
    edges = {*range(0, len(missing), block_length(size)), len(missing)}
    edges |= set((np.flatnonzero(np.diff(missing)) + 1).tolist())
    return (_block(case, a, b, size) for a, b in pairwise(sorted(edges)) if missing[a])


def _bundled(blocks: list[Shard], wanted: int | None) -> list[Shard]:
    """`wanted` shards, if there are that many blocks; else as many as keep each job modest."""
    if wanted is None:
        seconds = sum(block.seconds for block in blocks) / SHARD_SECONDS
        stored = sum(block.stored_bytes for block in blocks) / SHARD_BYTES
        weights = [max(b.seconds / SHARD_SECONDS, b.stored_bytes / SHARD_BYTES) for b in blocks]
        wanted = int(max(seconds, stored)) + 1
    else:
        weights = [1.0] * len(blocks)
    shards: dict[int, Shard] = {}
    done, total = 0.0, sum(weights)
    for block, weight in zip(blocks, weights, strict=True):
        shards.setdefault(int((done + weight / 2) / total * wanted), Shard()).add(block)
        done += weight
    return list(shards.values())


def block_count(sizes: list[Size], replicates: int) -> int:
    return sum(-(-replicates // block_length(size)) for size in sizes)
