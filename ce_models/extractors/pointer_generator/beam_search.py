"""Batched beam search. A beam size of 1 is greedy decoding."""

from typing import NamedTuple

import torch

from ce_models.extractors.pointer_generator.network import DecoderState, Memory, PointerGenerator, Sources
from ce_models.extractors.pointer_generator.sequence_encoder import END, START


class Hypothesis(NamedTuple):
    token_ids: list[int]
    """Up to and including the end token."""
    log_probabilities: list[float]


def run_beam_search(network: PointerGenerator, sources: Sources, beam_size: int) -> list[Hypothesis]:
    """Return the best hypothesis for each of `sources`. A source leaves the batch when its best hypothesis ends."""
    device, source_count = sources.lengths.device, len(sources.lengths)
    active_sources = torch.arange(source_count, device=device)
    rows = active_sources.repeat_interleave(beam_size)
    memory, state = network.encode(sources)
    memory, state = Memory(*(field[rows] for field in memory)), DecoderState(*(field[rows] for field in state))
    token_ids = torch.full((len(rows), 1), START, device=device)
    # The cumulative log probability after each step. Each source starts with a single viable hypothesis.
    scores = torch.where(torch.arange(len(rows), device=device) % beam_size > 0, -torch.inf, 0.0)[:, None]
    copy_positions = torch.full_like(token_ids, -1)
    hypotheses: dict[int, Hypothesis] = {}
    while len(active_sources):
        input_ids = token_ids[:, -1:]
        probabilities, copy_attention, state = network.decode(memory, state, input_ids, copy_positions)
        log_probabilities = probabilities[:, 0].log()
        # The longest valid output has each source word as a separate concept.
        is_at_limit = (token_ids.shape[1] >= 2 * sources.lengths[active_sources]).repeat_interleave(beam_size)
        must_end = (input_ids[:, 0] == END) | is_at_limit
        log_probabilities[must_end] = -torch.inf
        log_probabilities[must_end, END] = 0.0

        top_scores, top_indices = (scores[:, -1:] + log_probabilities).view(len(active_sources), -1).topk(beam_size)
        first_rows = beam_size * torch.arange(len(active_sources), device=device)[:, None]
        parents = (first_rows + top_indices // log_probabilities.shape[1]).ravel()
        next_ids = (top_indices % log_probabilities.shape[1]).view(-1, 1)
        token_ids = torch.cat([token_ids[parents], next_ids], dim=1)
        scores = torch.cat([scores[parents], top_scores.view(-1, 1)], dim=1)
        copy_weights = torch.where(memory.copy_ids == next_ids, copy_attention[parents, 0], -1)
        best_weights, best_positions = copy_weights.max(dim=1, keepdim=True)
        copy_positions = torch.where(best_weights >= 0, best_positions, copy_positions[parents])

        has_ended = next_ids[::beam_size, 0] == END
        if has_ended.any():
            ended_fields = (field[::beam_size][has_ended].tolist() for field in (token_ids[:, 1:], scores.diff()))
            hypotheses.update(zip(active_sources[has_ended].tolist(), map(Hypothesis, *ended_fields), strict=True))
            is_active = ~has_ended.repeat_interleave(beam_size)
            active_sources, memory = active_sources[~has_ended], Memory(*(field[is_active] for field in memory))
            token_ids, scores = token_ids[is_active], scores[is_active]
            copy_positions, parents = copy_positions[is_active], parents[is_active]
        state = DecoderState(*(field[parents] for field in state))
    return [hypotheses[index] for index in range(source_count)]
