"""Which of a graph's nodes a delegate has taken. LiteRT's Python shows only a partition's edge."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple


class Ends(NamedTuple):
    inputs: set[int]
    outputs: set[int]


def nodes_within(partitions: list[Ends], nodes: list[Ends]) -> set[int]:
    """By their positions. Each is certain, so a doubt counts against the delegate."""
    readers, writers = defaultdict(set), defaultdict(set)
    for position, node in enumerate(nodes):
        for tensor in node.inputs:
            readers[tensor].add(position)
        for tensor in node.outputs:
            writers[tensor].add(position)

    def joined_to(first: set[int], partition: Ends) -> set[int]:
        found, seen, left = set(first), partition.inputs | partition.outputs, list(first)
        while left:
            node = nodes[left.pop()]
            for tensor in (node.inputs | node.outputs) - seen:
                seen.add(tensor)
                left += (readers[tensor] | writers[tensor]) - found
                found |= readers[tensor] | writers[tensor]
        return found

    members = [(p, joined_to({n for t in p.outputs for n in writers[t]}, p)) for p in partitions]
    taken = {node for _, own in members for node in own}
    # A node that only assigns a variable leads to no output, but something must read each input.
    for partition, own in members:
        for tensor in partition.inputs:
            if not readers[tensor] & own and len(others := readers[tensor] - taken) == 1:
                taken |= joined_to(others, partition)
    return taken
