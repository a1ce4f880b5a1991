"""Every page's links lead somewhere, its Python runs, and its commands parse."""

import itertools
import re
import shlex
import textwrap

import click
import pytest

from tailkit.cli import main
from tailkit.paths import APP_FOLDER

PAGES = [APP_FOLDER / "README.md", *sorted((APP_FOLDER / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "shell", "console", "")


def blocks(page, *languages):
    """The page's code in these languages, padded so that a traceback names the page's own line."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(2)) + textwrap.dedent(found[2])
        for found in FENCE.finditer(text)
        if found[1] in languages
    ]


def commands(script):
    """The arguments of each call of tailkit. A loop's variable stands for its first value."""
    for name, value in re.findall(r"\bfor (\w+) in ([^\s;]+)", script):
        script = script.replace(f"${name}", value)
    call = r"(?:^(?:\$ )?|[;&|] *|\bdo |\buv run )(?:\w+=\S+ )*tailkit(?= |$)|-m tailkit\.cli\b"
    for line in script.replace("\\\n", " ").splitlines():
        for rest in re.split(call, line.partition(" #")[0].strip())[1:]:
            words = shlex.shlex(rest, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(itertools.takewhile(lambda word: word.strip("();<>|&"), words))


def parse(words, command=main):
    """Check the words as click does before it runs a command."""
    if isinstance(command, click.Group) and words and words[0] in command.commands:
        parse(words[1:], command.commands[words[0]])
    elif "--help" not in words and "--version" not in words:
        context = command.make_context(command.name, list(words))
        if isinstance(command, click.Group) and command.make_parser(context).parse_args(list(words))[1]:
            raise click.UsageError(f"No such command: {words}")


def pages_with(*languages):
    chosen = [page for page in PAGES if not languages or blocks(page, *languages)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pages_with()
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pages_with("python")
def test_the_python_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)


@pages_with(*SHELLS)
def test_the_commands_parse(page):
    for block in blocks(page, *SHELLS):
        for words in commands(block):
            parse(words)


def test_commands_are_found_wherever_a_shell_would_run_them():
    script = """
        tailkit check "my file.csv"  # then tailkit train
        for set in mmt disc; do tailkit data $set --json > out.json; done
        TAILKIT_HOME=/srv tailkit --shared
        torchrun --nnodes 2 \\
            -m tailkit.cli runs
        python -m tailkit.datasets.simulators sample mmt
    """
    found = [["check", "my file.csv"], ["data", "mmt", "--json"], ["--shared"], ["runs"]]
    assert list(commands(script)) == found


@pytest.mark.parametrize(
    "words", ["chek disc", "check", "check disc --tua 1", "check disc --tau x", "--prot 1"]
)
def test_a_wrong_command_would_be_caught(words):
    with pytest.raises(click.UsageError):
        parse(words.split())
