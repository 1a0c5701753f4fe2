"""The judges: low-rank deltas on public encoders. README.md has their origin."""
