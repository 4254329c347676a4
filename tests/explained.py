"""What `explain --format json` prints, gathered by part."""


def explanation(cli, *arguments, now=None):
    rows = cli.json("explain", *arguments, now=now)

    def of(part):
        return [row for row in rows if row["part"] == part]

    def values(part):
        return [row["value"] for row in of(part)]

    shared = ("part", "field", "value")
    return {
        "title": values("title")[0],
        "record": {row["field"]: row["value"] for row in of("record")},
        "bars": [{name: bar[name] for name in bar if name not in shared} for bar in of("bar")],
        "adjustments": values("adjustment"),
        "steps": values("step"),
        "decision": values("decision")[0],
    }
