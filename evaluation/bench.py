"""Run the benchmarks. Each is a module, `bench_NAME`, whose `run` returns a `Report`."""

from collections.abc import Iterable
from importlib import import_module

from ccg.files import StrPath
from ccg.progress import Progress, silent
from evaluation.datasets import MissingCorpus


def run(
    names: Iterable[str], folder: StrPath = "results", progress: Progress = silent
) -> tuple[list[str], int]:
    """Write each report to `folder`; return their Markdown, and how many lacked their corpus."""
    pages, missing = [], 0
    for name in names:
        progress(name, 0, 1, f"Running the {name} benchmark")
        try:
            report = import_module(f"evaluation.bench_{name}").run(progress)
        except MissingCorpus as error:
            missing += 1
            pages.append(f"The {name} benchmark was not run: {error}.\n")
        else:
            report.write(folder)
            pages.append(report.markdown())
    return pages, missing
