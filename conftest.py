"""What the tests and the notebook checks share."""

import os
import tempfile
from pathlib import Path

import pytest

from regression_utils import datasets
from regression_utils.publish.chapter import Chapter
from regression_utils.publish.execution import ONE_THREAD


def report_absent(resource, reason):
    """Skip a test for want of something, or fail it where that is promised."""
    required = os.environ.get("REGRESSION_UTILS_REQUIRE", "").split(",")
    (pytest.fail if {resource, "all"} & set(required) else pytest.skip)(reason)


def third_party_file(resource, variable, name):
    folder = os.environ.get(variable)
    if not folder or not Path(folder, name).is_file():
        report_absent(resource, f"{variable} names no folder that holds {name}")
    return Path(folder, name)


def find_measured(name):
    return third_party_file("measured", datasets.MEASURED_VARIABLE, name)


@pytest.fixture(scope="session")
def absent():
    return report_absent


@pytest.fixture(scope="session")
def nist_folder():
    return third_party_file("nist", "REGRESSION_UTILS_NIST", "Filip.dat").parent


@pytest.fixture(scope="session")
def measured():
    """Give a measured file's path by its name, or skip the test."""
    return find_measured


@pytest.fixture(scope="session")
def measured_table():
    """Give `load_measured`'s table, or skip the test."""

    def load(name, table=None):
        find_measured(name)
        return datasets.load_measured(name, table)

    return load


@pytest.fixture(scope="session")
def henan_path():
    return find_measured(datasets.HENAN_FILE)


@pytest.fixture
def henan_plant(henan_path):
    return datasets.load_henan_plant()


def pytest_configure(config):
    # Workers and nbval's kernels inherit what the build gives its own kernels.
    profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(profile.cleanup)
    os.environ.update(ONE_THREAD, IPYTHONDIR=profile.name)


def pytest_collectstart(collector):
    # The HTML of a figure holds its pixels, which stored notebooks leave out.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


def pytest_runtest_setup(item):
    if item.path.suffix == ".ipynb":
        for name in Chapter.read(item.path).needs_download:
            find_measured(name)
