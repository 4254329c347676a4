"""A skip's plan: what its stop, target and entry would have made of the window's bars."""
