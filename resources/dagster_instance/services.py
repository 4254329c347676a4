"""Dagster's UI and daemon in one process, over one code server.

`dagster dev` gives each a process, and adds a supervisor and a proxy, which all poll one another.
The code server stays apart: it evaluates sensors under a time limit, starts a process for each
run, and is what the UI's Reload button replaces.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from dagster._cli.utils import get_possibly_temporary_instance_for_cli
from dagster._core.remote_origin import ManagedGrpcPythonEnvCodeLocationOrigin
from dagster._core.remote_representation.grpc_server_registry import (
    GrpcServerRegistry,
    ServerRegistryEntry,
)
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster._daemon.controller import DagsterDaemonController, create_daemon_of_type
from dagster._daemon.freshness import FreshnessDaemon
from dagster._grpc import client
from dagster._grpc.constants import GrpcServerCommand
from dagster._utils.log import configure_loggers
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.types import ASGIApp

# A code server ends once it has not been pinged for a while. Dagster pings it every second.
_PING_SECONDS, _UNPINGED_SECONDS = 15, 120
# Freshness is counted in hours. Dagster judges it twice a minute.
_FRESHNESS_SECONDS = 120


@dataclass(frozen=True)
class Services:
    ui: ASGIApp
    _daemon: DagsterDaemonController
    _servers: GrpcServerRegistry
    _origin: ManagedGrpcPythonEnvCodeLocationOrigin

    def check(self) -> None:
        """Raise if the code server, or one of the daemon's threads, has ended."""
        self._daemon.check_daemon_threads()
        server = self._servers.get_grpc_server_entry(self._origin)
        if (
            isinstance(server, ServerRegistryEntry)
            and server.process.server_process.poll() is not None
        ):
            raise RuntimeError("Dagster's code server has ended.")


@contextmanager
def running_services(workspace_file: Path, log_level: str) -> Iterator[Services]:
    """Run the daemon on the instance in `DAGSTER_HOME`, or on a temporary one without it."""
    configure_loggers(log_level=log_level.upper())
    client.CLIENT_HEARTBEAT_INTERVAL = _PING_SECONDS
    target = WorkspaceFileTarget([str(workspace_file)])
    [origin] = target.create_origins()
    assert isinstance(origin, ManagedGrpcPythonEnvCodeLocationOrigin)
    with ExitStack() as stack:
        instance = stack.enter_context(get_possibly_temporary_instance_for_cli("make dev"))
        servers = GrpcServerRegistry(
            instance.get_ref(),
            GrpcServerCommand.API_GRPC,
            heartbeat_ttl=_UNPINGED_SECONDS,
            startup_timeout=instance.code_server_process_startup_timeout,
            wait_for_processes_on_shutdown=False,
            log_level=log_level,
        )
        stack.enter_context(servers)
        workspace = WorkspaceProcessContext(
            instance, target, dg.__version__, grpc_server_registry=servers
        )
        stack.enter_context(workspace)
        daemons = [
            FreshnessDaemon(_FRESHNESS_SECONDS)
            if kind == "FRESHNESS_DAEMON"
            else create_daemon_of_type(kind, instance)
            for kind in instance.get_required_daemon_types()
        ]
        controller = DagsterDaemonController(workspace, [stack.enter_context(d) for d in daemons])
        stack.enter_context(controller)
        ui = create_app_from_workspace_process_context(workspace, live_data_poll_rate=2000)
        yield Services(ui, controller, servers, origin)
    logging.getLogger("dagster").info("Dagster services shut down.")
