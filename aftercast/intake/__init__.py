"""Reading tables of records and prices, in whatever format and spelling they were saved."""
