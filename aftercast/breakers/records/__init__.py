"""Holdings, theses and breakers in the ledger."""
