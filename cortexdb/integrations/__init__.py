"""What connects cortexdb to agents and their frameworks."""
