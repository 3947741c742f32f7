"""The UCI client, against a stand-in on loopback."""

import datetime
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import trustme

from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.progress import Cancelled
from workbench.tables import uci

CSV = b"key,region,size,code\n7,NA,1.5,01\n9,EU,NaN,1\n4,NA,2.5,01\n"
VARIABLES = {"key": ("ID", "Integer"), "region": ("Target", "Categorical"), "size": ("Feature", "Continuous")}


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.asked.append(self.path)
        if server.fault == "silent":
            server.ended.wait(30)
            return
        body = CSV if url.path == "/data.csv" else json.dumps(self.about(parse_qs(url.query))).encode()
        body = b"<html>Sign in</html>" if server.fault == "portal" else body
        self.send_response(server.statuses.get(url.path, 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-9] if server.fault == "cut" and body is CSV else body)

    def about(self, query):
        if self.server.fault == "failing":
            return {"status": 500, "message": "Database error"}
        if query not in ({"id": ["12"]}, {"name": ["demo set"]}):
            return {"status": 404, "message": "Dataset not found"}
        about = {"uci_id": 12, "name": "Demo Set", "data_url": f"{self.server.url}/data.csv"}
        about |= {"data_url": None} if self.server.fault == "no table" else {}
        about["variables"] = [{"name": name, "role": r, "type": t} for name, (r, t) in VARIABLES.items()]
        return {
            "status": 200,
            "data": about | {"creators": ["A lab"], "additional_info": None, "intro_paper": None},
        }

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        server.fault, server.statuses, server.ended = "", {}, threading.Event()
        monkeypatch.setattr(uci, "API", f"{server.url}/api/dataset")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.ended.set()
        server.shutdown()


def test_a_set_keeps_its_labels_and_roles_and_is_fetched_once(server, values):
    for key in ("Demo Set", "12", "demo  set"):
        data = open_data(Request([f"uci:{key}"]))
        assert data.name == "Demo Set"
        assert data.roles == ("ignored", "target", "input", "input")
        assert list(values(data).values())[1:] == [["NA", "EU", "NA"], [1.5, None, 2.5], ["01", "1", "01"]]
        assert "by A lab" in data.table.notes[0]
    assert server.asked == ["/api/dataset?name=demo%20set", "/data.csv"]


def test_nothing_is_fetched_unless_asked(server):
    with pytest.raises(DataError, match="no file or folder"):
        open_data(Request(["Demo Set"]))
    assert not server.asked


@pytest.mark.parametrize(
    ("fault", "key", "cause"),
    [
        ("", "99", "has no set '99'"),
        ("failing", "12", r"out of order or busy \(status 500\).* Database error"),
        ("no table", "12", "no table for Demo Set"),
        ("portal", "12", "makes no sense"),
        ("cut", "12", "broke off"),
    ],
)
def test_a_failure_is_explained_and_not_cached(server, fault, key, cause):
    server.fault = fault
    with pytest.raises(DataError, match=cause):
        open_data(Request([f"uci:{key}"]))
    assert not uci.cached()


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/dataset", 404, "has no set '12'"),
        ("/api/dataset", 500, "out of order"),
        ("/api/dataset", 403, "refused the request"),
        ("/data.csv", 404, "its file is not there"),
        ("/data.csv", 503, "out of order"),
    ],
)
def test_an_http_status_is_named(server, path, status, cause):
    server.statuses[path] = status
    with pytest.raises(DataError, match=f"{cause}.*status {status}"):
        open_data(Request(["uci:12"]))
    assert not uci.cached()


def test_a_continuous_target_with_few_values_stays_a_value(monkeypatch):
    monkeypatch.setitem(globals(), "CSV", b"size,region\n" + b"1.5,1\n2.5,2\n3.5,3\n" * 10)
    monkeypatch.setitem(VARIABLES, "region", ("Target", "Continuous"))
    target = open_data(Request(["uci:12"])).target
    assert (target.name, bool(target.classes)) == ("region", False)


@pytest.fixture
def secure(server, monkeypatch, tmp_path):
    """Turn the server to TLS, under an authority that SSL_CERT_FILE names."""

    def secure(host="127.0.0.1", **validity):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(host, **validity).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        server.get_request = lambda: (
            context.wrap_socket(server.socket.accept()[0], server_side=True),
            ("", 0),
        )
        server.url = server.url.replace("http:", "https:")
        monkeypatch.setattr(uci, "API", f"{server.url}/api/dataset")

    return secure


def test_an_authority_is_trusted_only_through_ssl_cert_file(secure, monkeypatch):
    secure()
    with monkeypatch.context() as without:
        without.delenv("SSL_CERT_FILE")
        with pytest.raises(DataError, match=r"certificate was refused.*SSL_CERT_FILE"):
            open_data(Request(["uci:12"]))
    assert len(open_data(Request(["uci:12"]))) == 3


@pytest.mark.parametrize(
    ("certificate", "cause"),
    [
        ({"not_after": datetime.datetime(2020, 1, 1)}, "has expired.*date"),
        ({"host": "a.invalid"}, "mismatch"),
    ],
)
def test_a_bad_certificate_is_named(secure, server, certificate, cause):
    secure(**certificate)
    with pytest.raises(DataError, match=cause):
        open_data(Request(["uci:12"]))
    assert not server.asked


def test_a_server_that_does_not_speak_tls(server, monkeypatch):
    monkeypatch.setattr(uci, "API", uci.API.replace("http:", "https:"))
    with pytest.raises(DataError, match="No secure connection"):
        open_data(Request(["uci:12"]))


def test_offline(monkeypatch):
    with socket.socket() as closed:  # bound, so that the port is ours, but not listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(uci, "API", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(DataError, match="cannot be reached"):
            open_data(Request(["uci:12"]))


def test_a_silent_server_times_out_or_is_cancelled(server, monkeypatch):
    def cancel(text="", fraction=None):
        if server.asked:
            raise Cancelled

    server.fault = "silent"
    with pytest.raises(Cancelled):
        open_data(Request(["uci:12"]), cancel)
    monkeypatch.setattr(uci, "TIMEOUT", 0.2)
    with pytest.raises(DataError, match="did not answer"):
        open_data(Request(["uci:12"]))
