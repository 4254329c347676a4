"""What a user asks for that needs feeds or a run. Operations return data and print nothing."""
