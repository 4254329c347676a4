"""Reading people's files as they really are."""
