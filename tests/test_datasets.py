import hashlib
import http.server
import socket
import threading

import numpy as np
import pandas as pd
import pooch
import pytest

from regression_utils import datasets, sources

CONTENT = b"a stand-in for the published file"
NAME = datasets.HENAN_FILE


def publish(monkeypatch, sha256):
    source = sources.Source("owner/commit", "a file.csv", sha256, "nobody")
    monkeypatch.setitem(sources.SOURCES, NAME, source)


@pytest.fixture
def requests_seen(monkeypatch, tmp_path):
    """Point the download at a server on loopback, and the cache at an empty folder."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(CONTENT)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.delenv(datasets.MEASURED_VARIABLE, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path)
        monkeypatch.setattr(sources, "HOST", f"http://127.0.0.1:{server.server_port}")
        publish(monkeypatch, hashlib.sha256(CONTENT).hexdigest())
        yield seen
        server.shutdown()


def test_the_file_is_downloaded_once(requests_seen):
    assert datasets.measured_file(NAME).read_bytes() == CONTENT
    assert datasets.measured_file(NAME).read_bytes() == CONTENT
    assert requests_seen == ["/owner/commit/a%20file.csv"]


def test_a_wrong_download_is_refused_and_not_kept(requests_seen, monkeypatch, tmp_path):
    publish(monkeypatch, "0" * 64)
    with pytest.raises(datasets.DataUnavailableError, match="wrong checksum"):
        datasets.load_henan_plant()
    assert not list(tmp_path.iterdir())


def test_no_connection_says_what_to_do(requests_seen, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        monkeypatch.setattr(sources, "HOST", url)
        with pytest.raises(datasets.DataUnavailableError, match="set REGRESSION_UTILS"):
            datasets.load_henan_plant()


def test_nothing_is_downloaded_while_a_folder_is_named(
    requests_seen, monkeypatch, tmp_path
):
    monkeypatch.setenv(datasets.MEASURED_VARIABLE, str(tmp_path))
    with pytest.raises(datasets.DataUnavailableError, match="folder without"):
        datasets.load_henan_plant()
    (tmp_path / datasets.HENAN_FILE).write_text("edited")
    with pytest.raises(datasets.DataUnavailableError, match="checksum"):
        datasets.load_henan_plant()
    assert not requests_seen


def test_henan_has_its_documented_days_and_removals(henan_plant):
    missing = pd.date_range("2020-01-01", "2020-12-31").difference(henan_plant.index)
    assert list(missing) == [
        *pd.date_range("2020-02-24", "2020-03-06"),
        pd.Timestamp("2020-05-20"),
    ]
    means = henan_plant[["re_tn", "re_nh4", "re_tp"]].mean()
    np.testing.assert_allclose(means, [82.422, 98.313, 96.116], atol=5e-4)
    assert (henan_plant["nh4_in"] > henan_plant["tn_in"]).sum() == 2
    assert set(henan_plant) < set(datasets.load_simulated_plant())


@pytest.mark.parametrize("name", sources.SOURCES)
def test_each_file_has_its_checksum(measured, name):
    assert measured(name) == datasets.measured_file(name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "table", "rows", "dates", "first_year"),
    [
        ("Choptank_eList.RData", "Sample", 606, "Date", 1979),
        ("Choptank_eList.RData", "Daily", 11688, "Date", 1979),
        ("KlamathTP.rda", None, 80, "sample_dt", 1972),
        ("app2.est.RData", None, 730, "DATES", 1996),
    ],
)
def test_r_files_give_plain_tables(
    measured_table, name, table, rows, dates, first_year
):
    found = measured_table(name, table)
    assert list(found.index) == list(range(rows))
    assert found[dates].min().year == first_year
    assert set(found.select_dtypes("number").dtypes) == {np.dtype(float)}


def test_a_wrong_request_names_the_cause(measured):
    with pytest.raises(ValueError, match=r"not one of the files .*TCEReg"):
        datasets.measured_file("tce.rda")
    with pytest.raises(ValueError, match="no R file"):
        datasets.load_measured("muscatine_labs.csv")
    measured("Choptank_eList.RData")
    with pytest.raises(ValueError, match="several tables"):
        datasets.load_measured("Choptank_eList.RData")


@pytest.mark.filterwarnings("error")
def test_a_missing_value_is_a_quiet_one(measured_table):
    assert np.log(measured_table("KlamathTP.rda")["Flow"]).isna().any()
