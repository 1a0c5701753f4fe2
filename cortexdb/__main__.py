"""The `cortexdb` command, and `python -m cortexdb`."""

import sys

from cortexdb.interfaces import hook


def main() -> None:
    if hook.is_called(sys.argv[1:]):
        hook.run(sys.argv[1:])
    else:
        from cortexdb.interfaces import cli

        cli.main(prog_name="cortexdb")


if __name__ == "__main__":
    main()
