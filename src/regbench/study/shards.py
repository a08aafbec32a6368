"""Cutting a study into blocks, and blocks into shards.

A block is a fixed run of one case's replicates, and is always computed as a whole. A shard is a
run of blocks. So every sharding does the same arithmetic, and gives the same bits.
"""

from dataclasses import dataclass, field

from regbench.families.base import Size
from regbench.problem.problem import can_factor

BLOCK_REPLICATES, BLOCK_ENTRIES = 250, 2_000_000
SHARD_SECONDS, SHARD_BYTES = 15.0, 100_000_000

# The case, and its first and past-the-last replicates.
Block = tuple[int, int, int]


@dataclass
class Shard:
    """Rough costs of one job: its time, its stored data, and the workspace of its largest solve."""

    blocks: list[Block] = field(default_factory=list)
    seconds: float = 0.0
    stored_bytes: float = 0.0
    working_bytes: float = 0.0

    @property
    def memory_mb(self) -> int:
        return int(500 + (5 * self.stored_bytes + self.working_bytes) / 1e6)

    @property
    def minutes(self) -> int:
        # Adaptive factors twenty priors, and a cluster's core may be slow.
        return int(5 + 30 * self.seconds / 60)


def block_length(size: Size) -> int:
    if size.shared:
        return min(max(BLOCK_ENTRIES // max(size.rows, size.unknowns), 1), BLOCK_REPLICATES)
    return min(max(int(2 / (size.seconds + 1e-3)), 1), 50)


def _block(case: int, start: int, stop: int, size: Size) -> Shard:
    count, entries, length = stop - start, size.rows * size.unknowns, size.rows + size.unknowns
    operators = 1 if size.shared else count
    stored = 8 * (count * length + operators * (length if size.implicit else entries))
    working: float
    if size.diagonal:
        seconds, working = 2e-5 * length + count * 1e-7 * length, 8 * 5000 * length
    elif can_factor(size.rows, size.unknowns):
        rank = min(size.rows, size.unknowns)
        seconds = operators * (2e-3 + 2e-10 * entries * rank) + count * (1e-4 + 1e-9 * entries)
        working = 8 * (8 * entries + 80 * count * length)
    else:
        seconds, working = count * 2e-5 * length, 8 * (100 * length + 6e7)
    return Shard([(case, start, stop)], operators * size.seconds + seconds, stored, working)


def make_shards(sizes: list[Size], replicates: int, wanted: int | None) -> list[Shard]:
    """`wanted` shards, if there are that many blocks; else as many as keep each job modest."""
    blocks = [
        _block(case, start, min(start + length, replicates), size)
        for case, size in enumerate(sizes)
        for length in [block_length(size)]
        for start in range(0, replicates, length)
    ]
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
        shard = shards.setdefault(int((done + weight / 2) / total * wanted), Shard())
        shard.blocks += block.blocks
        shard.seconds += block.seconds
        shard.stored_bytes += block.stored_bytes
        shard.working_bytes = max(shard.working_bytes, block.working_bytes)
        done += weight
    return list(shards.values())


def block_count(sizes: list[Size], replicates: int) -> int:
    return sum(-(-replicates // block_length(size)) for size in sizes)
