"""Running the command line inside a test."""

import io
import sys
from unittest import mock

import pytest

from kachuful_app.cli import main


def kachuful(*arguments, typed=""):
    """A command's stdout, followed by the message that it ended with, if any."""
    streams = {"stdin": io.StringIO(typed), "stdout": io.StringIO()}
    with mock.patch.multiple(sys, **streams), pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return streams["stdout"].getvalue() + str(ending.value.code or "")
