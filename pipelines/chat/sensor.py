"""The sensor that reads Telegram commands."""

import dagster as dg

from aftercast.home import Home
from resources.store import Store
from resources.telegram.resource import TelegramResource


def build_chat_sensors(home: Home) -> list[dg.SensorDefinition]:
    settings = home.settings.chat
    status = dg.DefaultSensorStatus
    build = dg.sensor(
        description=telegram_commands.__doc__,
        minimum_interval_seconds=settings.poll_seconds,
        default_status=status.RUNNING if settings.commands else status.STOPPED,
    )
    return [build(telegram_commands)]


def telegram_commands(
    context: dg.SensorEvaluationContext, store: Store, telegram: TelegramResource
) -> dg.SkipReason:
    """Answers commands sent to the Telegram bot, if `chat.commands` is on."""
    # Every run builds this sensor, and none of them needs the rest of the package.
    from pipelines.chat.polling import poll

    with store.open() as home:
        return dg.SkipReason(poll(home, telegram.connect, context.log))
