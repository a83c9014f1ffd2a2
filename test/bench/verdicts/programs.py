"""Builds and runs the programs that cases are made of, and remembers what is costly to learn."""
import json
import os
import shlex
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "whittle-bench")
ENCODING = "latin-1"  # keeps any bytes as they are


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes

    @property
    def hung(self):
        return self.status == -signal.SIGXCPU


@dataclass
class Case:
    files: dict  # name: text
    facts: dict  # case.json
    tools: dict = field(default_factory=dict)  # path: text of an executable that the commands need


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, ENCODING)


def install(tools):
    for path, text in tools.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)


@contextmanager
def scratch(files):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), files)
        yield Path(folder)


def build(folder, command, program="p"):
    return subprocess.run([*shlex.split(command), "-o", program], cwd=folder,
                          capture_output=True).returncode == 0


def run(folder, program="p"):
    """With a second of CPU time. None if the program waits for ever."""
    limits = "ulimit -c 0; ulimit -S -t 1; ulimit -f 2048"
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(["sh", "-c", f"{limits}; exec ./{program}"], cwd=folder,
                                  stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                  timeout=30)
        except subprocess.TimeoutExpired:
            return None
        output.seek(0)
        return Outcome(done.returncode, output.read())


def outcome(folder, command):
    """None if the program does not build."""
    return run(folder) if build(folder, command) else None


def works(result):
    return result is not None and result.status == 0


def fails(folder, result, expected):
    """Whether the program built last, which gave `result`, fails in this way each time."""
    if result is None or result == expected:
        return False
    again = [] if result.hung else [run(folder) for _ in range(4)]
    return all(each and each != expected and each.status == result.status for each in again)


def command_lines(debug, release):
    return {"debug": f"{debug} -o d && ./d", "release": f"{release} -o r && ./r"}


def remembered(name, compute):
    path = CACHE / f"{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(compute())
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as partial:
            partial.write(text)
        os.replace(partial.name, path)
    return json.loads(path.read_text())
