"""Starts the Java engines, and talks to them through `Bridge.java`."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

JAVA = Path(__file__).with_name("java")


class EngineError(AssertionError):
    pass


def compiled(name):
    """The class path of an engine's harness. Maven fetches the engine on first use."""
    if not all(map(shutil.which, ("java", "javac", "mvn"))):
        pytest.skip("needs a JDK (17 or later) and Maven on the PATH")
    sources = [JAVA / "Bridge.java", JAVA / f"{name}.java"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in (JAVA / "pom.xml", *sources))).hexdigest()
    folder = JAVA / "target" / f"{name}-{digest[:12]}"
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        stage = Path(tempfile.mkdtemp(dir=folder.parent))
        maven = [
            "mvn",
            "-q",
            "-B",
            "-P",
            name,
            "dependency:build-classpath",
            f"-Dmdep.outputFile={stage}/jars",
        ]
        subprocess.run(maven, cwd=JAVA, check=True)
        subprocess.run(
            ["javac", "-nowarn", "-cp", (stage / "jars").read_text(), "-d", stage, *sources], check=True
        )
        shutil.copytree(stage, folder, dirs_exist_ok=True) if folder.is_dir() else stage.rename(folder)
    return f"{folder}{os.pathsep}{(folder / 'jars').read_text()}"


class Bridge:
    """Each attribute is a method of the engine's Java class."""

    def __init__(self, name):
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xss8m",
            "-cp",
            compiled(name),
            "Bridge",
            name,
        ]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([method, *arguments], default=str), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
            if "error" in answer:
                raise EngineError(answer["error"])
            return answer["value"]

        return call

    def close(self):
        self._process.communicate()
