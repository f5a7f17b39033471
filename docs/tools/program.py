# SPDX-License-Identifier: Apache-2.0
"""Asks a built profpipe about itself, with none of the user's own plugins."""

import os
import subprocess
from typing import NamedTuple


class Stage(NamedTuple):
    name: str
    kind: str
    summary: str


def ask(program: str, *arguments: str) -> str:
    environment = {**os.environ, "PROFPIPE_PLUGIN_PATH": "", "XDG_DATA_HOME": os.devnull, "LC_ALL": "C"}
    command = [os.path.abspath(program), *arguments]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def list_stages(program: str) -> list[Stage]:
    """Each line is `NAME KIND SUMMARY (MODULE)`."""
    lines = ask(program, "--list-plugins").splitlines()
    return [Stage(*line.rpartition(" (")[0].split(maxsplit=2)) for line in lines]
