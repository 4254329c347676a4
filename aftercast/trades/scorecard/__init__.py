"""Which kinds of decision gain or lose against the index, and whether that is more than luck."""
