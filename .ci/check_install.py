"""Check an installed rolecall's predictions. Run it with that Python, outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import srl

TEXT = "The company sold the house. She wrote a letter yesterday."
EXPECTED = {
    "sell.01": {"ARG0": "The company", "ARG1": "the house"},
    "write.01": {"ARG0": "She", "ARG1": "a letter", "ARGM-TMP": "yesterday"},
}


def rolecall(*arguments):
    command = [Path(sys.executable).with_name("rolecall"), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


assert "site-packages" in srl.__file__, f"{srl.__file__} is not an installed copy"

lines = rolecall("label", "--text", TEXT, "--format", "jsonl").splitlines()
frames = [frame for line in lines for frame in json.loads(line)["frames"]]
found = {f["sense"]: {a["role"]: a["text"] for a in f["arguments"]} for f in frames}
assert found == EXPECTED, found

found = {f.sense: {a.role: a.text for a in f.arguments} for f in srl.Labeller.load()(TEXT).frames}
assert found == EXPECTED, found

# These read the wheel's other data files: the style sheets, sample corpus and seed lexicon.
assert "The company" in rolecall("label", "--text", TEXT, "--format", "html")
assert "sentences" in rolecall("check", "sample").lower()
print("The installed copy labels correctly.")
