"""The command line. It only parses, calls a public function and prints."""

import sys
from collections.abc import Sequence

from ..errors import InputError
from .arguments import PROGRAM, parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    # Only now, so that --help does not wait for the libraries.
    from .terminal import run

    try:
        return run(options.pop("command"), options)
    except (InputError, OSError) as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
