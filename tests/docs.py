"""Run a page's examples, in order, in one scratch folder.

`python` and `pycon` blocks share their variables. In a `console` block, each `$` line must succeed
and print what follows it, if anything does: `...` stands for any text, and a decimal for any other,
since scores change with the model. `sh` blocks install things or need real data, and are not run.
"""

import doctest
import io
import re
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

import cli

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Checker(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        want, got = (re.sub(r"(?<![\w.])\d+\.\d+", "#", text) for text in (want, got))
        return super().check_output(want, got, optionflags)


def run_command(line):
    if line.startswith("rolecall ") and not re.search(r" [|<>] ", line):
        with redirect_stdout(io.StringIO()) as out:  # in this process, which saves its start-up
            assert cli.main(shlex.split(line, comments=True)[1:]) == 0, line
        return out.getvalue()
    function = f'rolecall() {{ {shlex.join([sys.executable, cli.__file__])} "$@"; }}'
    shell = ["bash", "-o", "pipefail", "-c", f"{function}; {line}"]
    return subprocess.run(shell, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def run_page(page, folder):
    """Return how many blocks ran."""
    text = (ROOT / page).read_text("utf-8")
    blocks = re.findall(r"^```(python|pycon|console)\n(.*?)^```", text, re.M | re.S)
    names = {"__name__": "__main__"}
    with chdir(folder):
        for kind, code in blocks:
            if kind == "python":
                exec(compile(code, page, "exec"), names)
            elif kind == "pycon":
                test = doctest.DocTestParser().get_doctest(code, names, page, page, 0)
                runner, report = doctest.DocTestRunner(Checker(), optionflags=FLAGS), []
                assert not runner.run(test, out=report.append, clear_globs=False).failed, report[0]
                names = test.globs
            else:
                for example in re.split(r"^\$ ", code.replace("\\\n", " "), flags=re.M)[1:]:
                    line, _, want = example.partition("\n")
                    got = run_command(line)
                    assert not want or Checker().check_output(want, got, FLAGS), f"{line}\n{got}"
    return len(blocks)
