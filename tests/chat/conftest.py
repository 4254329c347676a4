import dagster as dg
import pytest

from pipelines.build import build_defs

NOW = "2024-04-01T23:00Z"
SETTINGS = """
[partitions]
daily_start = 2024-03-31
six_hourly_start = 2024-04-01
[hypotheses]
backtest_days = 60
[alerts]
seconds_between_messages = 0
[chat]
"""


class Bot:
    """A home whose `telegram_commands` sensor is ticked as Dagster's daemon would."""

    def __init__(self, cli, telegram):
        self.cli, self.telegram = cli, telegram
        self.said = None
        self._read = 0

    def start(self, settings="commands = true"):
        """Also a restart: only the home is carried over, not even the sensor's cursor."""
        self.cli.configure(SETTINGS + settings)
        self._defs = build_defs(self.cli.open())
        self.sensor = self._defs.resolve_sensor_def("telegram_commands")

    def tick(self):
        """The replies that reached the chat since the last look."""
        with dg.build_sensor_context(resources=self._defs.resources) as context:
            self.said = self.sensor.evaluate_tick(context).skip_message
        replies, self._read = self.telegram.messages[self._read :], len(self.telegram.messages)
        return replies

    def ask(self, text, **how):
        self.telegram.hear(text, **how)
        (reply,) = self.tick()
        return reply

    def skips(self):
        return [skip["skip_id"] for skip in self.cli.json("skip", "list")]

    def testing(self):
        return sorted({row["hypothesis_id"] for row in self.cli.json("hypothesis", "status")})


@pytest.fixture
def bot(cli, telegram):
    cli.now = NOW
    started = Bot(cli, telegram)
    started.start()
    return started
