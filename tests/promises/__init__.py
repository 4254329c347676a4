"""What every later release must keep: the public surface, and homes of each released format."""
