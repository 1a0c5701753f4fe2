"""The columns of the `activation` view, which `migrations/0003_lifecycle.sql` computes."""

# These sum to a memory's activation. A recall adds to `spreading`, and adds `mismatch`.
TERMS = (
    *("base_level", "protection", "interference", "suppression", "strategic", "capacity"),
    *("downscaling", "spreading", "noise"),
)
COLUMNS = (*TERMS, "strength", "activation", "current_confidence", "salience", "decay_rate")
