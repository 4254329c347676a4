"""The ledger, the warehouse and the outbox. No grading rule belongs here."""
