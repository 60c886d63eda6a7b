"""Where the commands write: results to a file or standard output, and all else to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.store.output_dir import replacing

STANDARD_OUTPUT = Path("-")
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)
ANY_PATH = click.Path(path_type=Path)


def say(message: object) -> None:
    click.echo(f"linkdiver: {printable(str(message))}", err=True)


def is_stream(path: Path) -> bool:
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if path == STANDARD_OUTPUT:
            yield sys.stdout.buffer
        elif is_stream(path):  # a pipe or a device must not be replaced by a file
            with path.open("wb") as file:
                yield file
        else:
            with replacing(path.resolve()) as file:
                yield file
            click.echo(f"Wrote {printable(str(path))}", err=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
