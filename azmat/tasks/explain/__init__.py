"""Say where a pair's points went."""
