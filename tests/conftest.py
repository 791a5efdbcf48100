"""A working Ctrl-C, and a scratch Python environment into which tests install plugins with pip."""

import os
import signal
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest


def pytest_configure():
    # A script's background job ignores SIGINT, and so would every process that a test starts and
    # then interrupts. A signal that has a handler is reset to its default in those processes.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class Sandbox:
    """A virtual environment that borrows the packages of the one that runs the tests.

    With `editable=False` it does not see the checkout, which is installed through a .pth file.
    """

    def __init__(self, folder, *, editable=True):
        self._bytecode = folder.parent / "bytecode"
        builder = venv.EnvBuilder(symlinks=os.name != "nt")
        builder.create(folder / "venv")
        self.executable = builder.ensure_directories(folder / "venv").env_exe
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        line = "import site; site.addsitedir({!r})" if editable else "{}"
        borrowed = "".join(line.format(path) + "\n" for path in site.getsitepackages())
        (self.packages / "borrowed.pth").write_text(borrowed)
        self.work = folder / "work"
        self.work.mkdir()

    def run(self, *command, status=0):
        """Run a command in the working folder, with no network for pip, and check how it exits."""
        variables = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
        variables["PATH"] = f"{Path(self.executable).parent}{os.pathsep}{variables['PATH']}"
        # In pip's variables, the 0 is what turns isolation off.
        variables.update(PIP_NO_INDEX="1", PIP_NO_BUILD_ISOLATION="0", PIP_NO_CACHE_DIR="1")
        # Dozens of processes import the same modules, so they share what they compile.
        variables.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(self._bytecode))
        done = subprocess.run(
            [*map(str, command)],
            cwd=self.work,
            env=variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def module(self, *arguments, status=0):
        """Run a module as its command would, without the working folder on the path."""
        return self.run(self.executable, "-P", "-m", *arguments, status=status)

    def autotelic(self, *arguments, status=0):
        done = self.module("autotelic", *arguments, status=status)
        assert "Traceback" not in done.stderr
        return done

    def install(self, *projects):
        self.module("pip", "install", "--no-deps", *projects)


@pytest.fixture(scope="session")
def new_sandbox(tmp_path_factory):
    return lambda **options: Sandbox(tmp_path_factory.mktemp("sandbox"), **options)
