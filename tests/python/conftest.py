"""These tests run on the installed package."""

import shutil
import subprocess

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def program(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")

    def run(*args, data=b""):
        return subprocess.run([name, *args], input=data, stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture(scope="session")
def cli():
    return program("fastaria")


@pytest.fixture(scope="session")
def openssl():
    return program("openssl")
