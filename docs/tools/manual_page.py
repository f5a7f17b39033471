# SPDX-License-Identifier: Apache-2.0
"""Prints profpipe(1) from the program's --help and --list-plugins. Usage: manual_page.py PROGRAM"""

import re
import sys
from collections.abc import Iterator

from program import ask, list_stages

TAIL = r""".SH ENVIRONMENT
.TP
.B PROFPIPE_PLUGIN_PATH
Folders of plugins and stock pipelines, separated by colons. They are searched first.
.TP
.B PROFPIPE_CACHE_SIZE
The most that diff and query keep in the cache, such as 500M; 0 turns the cache off.
.TP
.B TMPDIR
Where archives are unpacked, and where data goes that does not fit into the memory. The default is /var/tmp.
.SH FILES
.TP
.I ~/.cache/profpipe/captures/
The cache of diff and query. XDG_CACHE_HOME moves the folder.
.TP
.I ~/.local/share/profpipe\-1/plugins/
The user's plugins. XDG_DATA_HOME moves the folder.
.TP
.I LIBDIR/profpipe\-1/plugins/
The installation's plugins.
.SH SEE ALSO
The manual, the API reference, an example plugin and a demo capture are in
.IR PREFIX/share/doc/profpipe/ .
Begin with
.IR getting\-started.md .
"""


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + re.sub(r"[^\x00-\x7f]", lambda match: rf"\[u{ord(match[0]):04X}]", text)


def format_item(term: str, meaning: str) -> str:
    return f".TP\n\\fB{escape(term)}\\fR\n{escape(meaning)}"


def format_lines(lines: list[str]) -> Iterator[str]:
    """An indented line with two columns is an item; any other indented line is a command or prose."""
    for line in lines:
        term, _, meaning = line.strip().partition("  ")
        if meaning:
            yield format_item(term, meaning.strip())
        else:
            yield (".br\n" if term.startswith("profpipe ") else "") + escape(term)


def split_help(text: str) -> tuple[list[str], list[str], dict[str, list[str]]]:
    """Returns the usage, the description as roff, and the lines under each later heading."""
    usage, *paragraphs = [part.splitlines() for part in re.split(r"\n\n+", text.strip())]
    description: list[str] = []
    sections: dict[str, list[str]] = {"Options": []}
    for lines in paragraphs:
        if re.fullmatch(r"\w+( \w+)?:", lines[0]):
            title = "Options" if lines[0].endswith(" Options:") else lines[0][:-1]
            sections.setdefault(title, []).extend(lines[1:])
        else:
            description += [".PP", *format_lines(lines)]
    return [re.sub(r"…|\?(?=\])", "...", line.strip()) for line in usage[1:]], description, sections


def format_help(text: str, heading: str) -> Iterator[str]:
    _, description, sections = split_help(text)
    yield from description[1:]
    for title, lines in sections.items():
        yield f".SH {title.upper()}" if heading == ".SH" else f".SS {title}"
        yield from format_lines(lines)


def format_page(program: str) -> Iterator[str]:
    text = ask(program, "--help")
    names = dict.fromkeys(re.findall(r"^  profpipe ([a-z]+) [A-Z]", text, re.MULTILINE))
    commands = {name: ask(program, name, "--help") for name in names}

    yield f'.TH PROFPIPE 1 "" "{ask(program, "--version").strip()}" "User Commands"'
    yield ".SH NAME\nprofpipe \\- turn accelerator profiles into timelines, reports and causes"
    yield ".SH SYNOPSIS\n.nf"
    for help_text in (text, *commands.values()):
        yield from map(escape, split_help(help_text)[0])
    yield ".fi\n.SH DESCRIPTION"
    yield from format_help(text, ".SH")
    for name, help_text in commands.items():
        yield f".SH PROFPIPE {name.upper()}"
        yield from format_help(help_text, ".SS")
    stages = list_stages(program)
    for kind in ("parser", "hook"):
        yield f".SH {kind.upper()}S"
        yield from (format_item(stage.name, stage.summary) for stage in stages if stage.kind == kind)
    yield TAIL


if __name__ == "__main__":
    print(*format_page(sys.argv[1]), sep="\n", end="")
