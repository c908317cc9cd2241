"""Run the benchmarks. Each is a module of this folder, whose `run` returns a `Report`."""

from collections.abc import Iterable
from importlib import import_module

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import MissingCorpus


def run(
    names: Iterable[str], folder: StrPath = "results", progress: Progress = silent
) -> tuple[list[str], int]:
    """Write each report to `folder`; return their Markdown, and how many lacked their corpus."""
    pages, missing = [], 0
    for name in names:
        progress(name, 0, 1, f"Running the {name} benchmark")
        try:
            report = import_module(f"evaluation.benchmarks.{name}").run(progress)
        except MissingCorpus as error:
            missing += 1
            pages.append(f"The {name} benchmark was not run: {error}.\n")
        else:
            report.write(folder)
            pages.append(report.markdown())
    return pages, missing
