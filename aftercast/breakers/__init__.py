"""Holdings' theses, and the conditions that would break them."""
