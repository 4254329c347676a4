"""`breaker set`: a conversation in the terminal that ends in a plan for the user to approve."""
