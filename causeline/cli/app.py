"""The `causeline` command, and its exit status."""

import signal
import sys

import typer

from causeline.cli import corpus, filings, jobs, models, queries, service, streams
from causeline.errors import CauselineError, UsageError

_INTERRUPTED = 130

app = typer.Typer(
    help="Reads company filings and tells you why the numbers moved.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    filings.run,
    filings.fetch,
    filings.nightly,
    streams.sentences,
    streams.extract,
    queries.status,
    queries.export,
    filings.reevaluate,
    models.review,
    models.train,
    models.promote,
    models.rollback,
    filings.backfill,
    jobs.benchmark,
    jobs.replay,
    jobs.serve,
    service.service,
):
    app.command()(command)
app.add_typer(corpus.app, name="corpus")


def main() -> None:
    # As Ctrl-C does, so that runs are closed in Prefect and MLflow.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except SystemExit as end:
        if end.code == _INTERRUPTED:
            print("Stopped. The same command takes it up again.", file=sys.stderr)
        raise
    except CauselineError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        print(
            f"error: {error}. Check the space and the permissions there, and run again.",
            file=sys.stderr,
        )
        sys.exit(1)
