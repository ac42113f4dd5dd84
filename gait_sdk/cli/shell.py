"""What the `gait`, `gait-train` and `gait-export` commands share: errors, exit codes and safe printing."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from gait_sdk.cli.output import safe_output
from gait_sdk.errors import GaitError
from gait_sdk.urls import URL_SCHEMES

EXIT_NO = 1  # the command worked and the answer is no: a stranger, a rejected claim
EXIT_ERROR = 2  # as for click's own usage errors

_URLS = f"{__name__}.urls"


class Failure(click.ClickException):
    exit_code = EXIT_ERROR


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a name or path cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn the failures that a user can mend into a message and an exit code."""
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on this one
    except (GaitError, OSError) as error:
        raise Failure("\n".join(map(printable, str(error).split("\n")))) from error
    except ModuleNotFoundError as error:
        raise Failure(f"this needs the {error.name!r} package: the README lists the extra that installs it") from error


def real_url(context: click.Context, parameter: click.Parameter | None, text: str | None) -> str | None:
    """The callback of an argument that may be a database URL."""
    return context.meta.get(_URLS, {}).get(text, text)


class Program(click.Command):
    """A command that users start. All that it prints passes through `safe_output`."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:  # type: ignore[override]
        with safe_output(sys.argv[1:] if args is None else args):
            try:
                return super().main(args, *more, **options)
            except Exception:  # a fault of ours. Python would print it unfiltered and exit with 1, which means "no"
                if not options.get("standalone_mode", True):
                    raise
                sys.excepthook(*sys.exc_info())  # type: ignore[arg-type]
                sys.exit(EXIT_ERROR)


class Commands(Program, click.Group):
    """A group whose commands each live in a module of their name, as `command`."""

    def __init__(self, package: str, names: Sequence[str], summary: str) -> None:
        super().__init__(help=summary, context_settings={"help_option_names": ["-h", "--help"]})
        self.package, self.names = package, list(names)
        click.version_option(package_name="lugan-gait")(self)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A database URL in the wrong place must not become a name or a file. So only `real_url` ever sees one."""
        shown = [f"<the URL in argument {n}>" if arg.startswith(URL_SCHEMES) else arg for n, arg in enumerate(args, 1)]
        ctx.meta[_URLS] = dict(zip(shown, args, strict=True))
        return super().parse_args(ctx, shown)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self.names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.names:
            return None
        return import_module(f"{self.package}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        with plain_errors():
            return super().invoke(ctx)
