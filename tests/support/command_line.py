"""Read a command line as stillgreen would, and run nothing."""

from importlib import import_module

from stillgreen.cli import parser
from stillgreen.cli.table import COMMANDS


def parse(name, *words):
    module, _, function = COMMANDS[name].place.partition(":")
    command = getattr(import_module(f"stillgreen.cli.commands.{module}"), function)
    if isinstance(command, dict):
        command, words = command[words[0]], words[1:]
    return parser.read(command, name, list(words))
