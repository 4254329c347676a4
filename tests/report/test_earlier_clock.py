"""Under a clock pinned to the past, nothing that a later run stored shows through."""


def test_a_start_price_is_not_taken_from_a_close_still_to_come(own_journal):
    own_journal("skip", "add", "SPLT", "--date", "2024-02-27", "--price", "close", "--reason", "r")
    own_journal("run")

    def start_price(now):
        [row] = own_journal.json("counterfactuals", "--reason", "r", now=now)
        return row["start_price"]

    assert (start_price(None), start_price("2024-02-27T12:00Z")) == (65, None)


def test_a_skip_is_not_listed_as_due_before_its_time(journal):
    query = "SELECT skip_id FROM due_skips ORDER BY 1"
    due = [row["skip_id"] for row in journal.json("sql", query, now="2024-02-08T12:00Z")]
    assert due == ["DOWN-2024-01-08", "GONE-2024-01-08", "SPLT-2024-01-08"]
