"""Random scorings, so that a network learns to read payoffs and not to recognise a few."""

import numpy as np


def random_scoring(rng: np.random.Generator) -> dict[str, str]:
    """Formulas built of the terms that house rules use, each present now and then."""

    def term(chance: float, most: int) -> int:
        return int(rng.integers(1, most + 1)) if rng.random() < chance else 0

    def penalty() -> str:
        return f"{term(0.3, 10)} + {term(0.7, 10)} * off + {term(0.25, 3)} * off^2"

    base = term(0.75, 20)
    per_bid = term(0.35, 2) or term(0.7 if base else 1, 12)
    made = f"{base} + {per_bid} * bid + {term(0.25, 2)} * bid^2 + {term(0.12, 2)} * size"
    if not base or rng.random() < 0.3:
        made = f"{term(1, 15)} + {term(0.3, 4)} * size if bid == 0 else {made}"
    over = penalty() if rng.random() < 0.8 else "0"
    under = over
    if rng.random() < 0.45:
        over = rng.choice([over, "0"])
        under = f"{penalty()} + {term(0.4, 10)} * bid"
    missed = f"{term(0.35, 1)} * tricks - (({over}) if tricks > bid else ({under}))"
    return {"if_made": made, "if_missed": missed}
