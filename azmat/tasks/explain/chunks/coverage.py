"""How much of each sentence the other one says, as a weighted share of its words."""

import numpy as np

from azmat.tasks.explain.chunks.conflicts import NEGATION, NUMBERS, OPPOSITES, ROLE, Conflicts
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.tokens import among

# Word similarities from the first to the second earn from nothing to the third.
UNRELATED, NEAR_SYNONYM, MOST_FOR_ANOTHER_WORD = 0.3, 0.9, 0.8
# What a word earns if its chunk is said in other words; if it occurs only in another statement,
# with another number or agent, or as a pronoun; and what is left of a clause that is denied,
# reversed or recast.
REWORDED, ELSEWHERE, CONTRADICTED = 0.9, 0.5, 0.25
FUNCTION_WORD = 0.5


def coverage(
    cells: Cells, partner: np.ndarray, is_said: np.ndarray, conflicts: Conflicts
) -> np.ndarray:
    """One value per sentence. ``is_said`` marks the chunks whose partner says at least as much."""
    tokens, pairs, chunk = cells.tokens, cells.pairs, cells.chunk
    i, j = pairs.grid.row, pairs.grid.column
    graded = ((pairs.similarity - UNRELATED) / (NEAR_SYNONYM - UNRELATED)).clip(0, 1)
    is_exact = tokens.is_quantity | tokens.is_letter
    # In "apples and pears" against "apples", nothing is left to resemble the pears.
    is_spoken_for = pairs.grid.row_maxima(pairs.same & (partner[chunk[i]] == chunk[j]))
    graded *= ~is_exact[i] & ~pairs.antonyms & ~is_spoken_for[j]
    credit = np.where(pairs.same, 1, MOST_FOR_ANOTHER_WORD * graded)
    # Away from the partner only near copies count, or a long text would cover anything.
    elsewhere = ELSEWHERE * tokens.is_content[i] * (credit > 0.6)
    credit = pairs.grid.row_maxima(credit * np.where(partner[chunk[i]] == chunk[j], 1, elsewhere))
    reworded = np.where(tokens.is_content, REWORDED * ~is_exact, 1)
    credit = np.maximum(credit, reworded * (is_said | conflicts.undone)[chunk])
    credit[(conflicts.strayed | among(conflicts.kinds, (NUMBERS,)))[chunk]] *= ELSEWHERE
    credit = np.maximum(credit, ELSEWHERE * conflicts.implied[chunk])
    credit[conflicts.reassigned] *= ELSEWHERE
    credit[tokens.twin >= 0] = credit[conflicts.answered] = 1
    credit[among(conflicts.kinds, (NEGATION, OPPOSITES, ROLE))[chunk]] = 0
    credit[conflicts.contradicted] *= CONTRADICTED
    # "There was a storm" says little but "storm".
    weight = tokens.weight * np.where(tokens.is_content, 1, FUNCTION_WORD)
    return np.bincount(tokens.side, credit * weight) / np.bincount(tokens.side, weight)
