"""What a breaker is, and the arithmetic of its metrics and streaks."""
