"""`quarrel submit`, with real findings, against a loopback server."""
import io
import json
import re
import shutil
import zipfile

import pytest

import duktape_host
import folders
from conftest import ROOT, Quarrel
from fuzzmanager_logs import signature_of
from fuzzmanager_server import TOKEN, Server

SECRET = "a-secret-of-the-environment"


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    """An output folder with crashes of a JavaScript engine and mismatches of pickle."""
    quarrel = Quarrel(tmp_path_factory.mktemp("campaign"))
    host = shutil.copy(duktape_host.build(duktape_host.FAULTS, asan=True), quarrel.folder)
    (quarrel.folder / "host.fuzzmanagerconf").write_text(
        "[Main]\nproduct = Duktape\nproduct_version = r7\n[Metadata]\nbuildFlags = -O0 -g\n")
    quarrel("fuzz", "js", "-t", f"reprl:'{host}' --reprl", "-o", "js", "-j1", "--seed", 1,
            "--time", 200, "--stop-on-finding", status=1)
    quarrel("fuzz", "pickle", "-t", "/usr/bin/python3", "-o", "pickle", "-j1", "--seed", 1,
            "--cases", 500, status=1)
    quarrel("merge", "js", "pickle", "-o", "all")
    return quarrel.folder / "all"


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = Server()
    for name, value in {"HOME": tmp_path, "no_proxy": "*", "MY_SECRET": SECRET}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("FM_CONFIG_PATH", raising=False)
    (tmp_path / "token").write_text(TOKEN + "\n")
    (tmp_path / ".fuzzmanagerconf").write_bytes(
        "\ufeff[Main]\r\n; ours\r\nserverhost: 127.0.0.1\r\nserverproto = http\r\n"
        f"serverport = {server.server_port}\r\nserverauthtokenfile = ~/token\r\n"
        "clientid = zoë\r\nsigdir = ~/sigcache\r\n".encode())
    yield server
    server.close()


@pytest.fixture
def findings(quarrel, campaign):
    shutil.copytree(campaign, quarrel.folder / "quarrel-out")
    found = quarrel.json("triage")
    assert len(found) > 2 and found[0]["kind"] == "crash"
    return found


def ids_at(server):
    return [json.loads(crash["metadata"])["quarrel_id"] for crash in server.crashes]


def test_each_finding_is_sent_once_and_whole(quarrel, server, findings):
    assert findings[0]["title"] in quarrel("submit", "--dry-run").stdout
    assert not server.bodies
    quarrel("submit")
    assert "Sent 0 findings" in quarrel("submit").stdout
    assert ids_at(server) == [finding["id"] for finding in findings]

    crash, mismatch = server.crashes[0], server.crashes[-1]
    folder = quarrel.folder / "quarrel-out" / "findings"
    assert crash["testcase"] == (folder / findings[0]["id"] / "case.js").read_bytes().strip()
    assert "ERROR: AddressSanitizer" in crash["rawStderr"] and "#0 " in crash["rawCrashData"]
    assert (crash["product"], crash["product_version"], crash["os"]) == ("duktape", "r7", "linux")
    assert (crash["client"], crash["tool"], crash["testcase_ext"]) == ("zoë", "quarrel", "js")
    assert json.loads(crash["metadata"])["buildFlags"] == "-O0 -g"
    assert mismatch["testcase"] == (folder / findings[-1]["id"] / "case.pkl").read_bytes()
    assert mismatch["rawStderr"] == "[Non-crash bug] " + findings[-1]["title"]

    assert not any(SECRET in body or TOKEN in body for body in server.bodies)
    assert not any(TOKEN.encode() in path.read_bytes()
                   for path in folder.parent.rglob("*") if path.is_file())


def report_of(name):
    """A log of tests/crashes as a finding holds it: the target's words, then gdb's first stop."""
    text = (ROOT / "tests" / "crashes" / f"{name}.log").read_text().split("\n", 3)[3]
    log, _, transcript = text.partition("-- gdb --\n")
    stop = transcript.partition("Mapped address spaces")[0]
    return log + "".join(re.findall(r"^(?:.* received signal |Crash Address|=> |#\d).*\n", stop,
                                    re.M))


def crashes_with(reports):
    return [folders.finding(number, kind="crash", crash_report=report, crash_stderr=report)
            for number, report in enumerate(reports)]


def test_logs_are_sent_so_that_the_server_can_parse_them(quarrel, server):
    leak, overflow = report_of("lsan"), report_of("asan-overflow")
    sent_by_itself = re.sub(r"Crash Address.*\n(=> .*:\s+).*", r"\1ret", report_of("gdb-strlen"))
    depths = {
        report_of("spidermonkey-crash"): 11,
        leak + leak[leak.index("Direct leak"):]: 4,
        report_of("ubsan-addition") + report_of("asan-abort"): 5,
        overflow[:overflow.index("#2")] + "#1": 2,
        sent_by_itself: 3,
    }
    folders.make_folder(quarrel, "quarrel-out", crashes_with(depths))
    quarrel("submit")
    assert [len(crash["backtrace"]) for crash in server.crashes] == list(depths.values())
    assert server.crashes[0]["rawCrashData"].startswith("Hit MOZ_CRASH(bad slot 12)")
    assert [crash["rawStderr"] for crash in server.crashes] == [text.strip() for text in depths]


def test_only_what_is_asked_for_is_sent(quarrel, server, findings):
    first, second, *rest = [finding["id"] for finding in findings]
    (quarrel.folder / "known").write_text("\n".join([second, *rest]))
    quarrel("submit", "--ignore", "known")
    quarrel("submit", second, second, first)
    quarrel("submit", "--again", first)
    assert "needs the ids" in quarrel("submit", "--again", status=2).stderr
    assert ids_at(server) == [first, second, first]


@pytest.mark.parametrize("mishap", [400, 429, 503, 504, "lose the request", "lose the answer"])
def test_after_a_mishap_each_finding_still_arrives_once(quarrel, server, findings, mishap):
    server.mishaps = [None, mishap]
    assert "kept for the next" in quarrel("submit", status=2).stderr
    quarrel("submit")
    assert sorted(ids_at(server)) == sorted(finding["id"] for finding in findings)


def test_a_send_in_doubt_is_not_repeated(quarrel, server, findings):
    server.mishaps, server.may_list = ["lose the answer"], False
    quarrel("submit", status=2)
    assert "--again" in quarrel("submit", status=2).stderr
    assert ids_at(server) == [finding["id"] for finding in findings]


def test_a_refused_token_is_not_shown(quarrel, server, findings):
    (quarrel.folder / "token").write_text("wrong-secret")
    message = quarrel("submit", status=2).stderr
    assert "401" in message and "serverauthtoken" in message and "wrong-secret" not in message
    assert len(server.bodies) == 1


@pytest.mark.parametrize("text, complaint", [
    ("serverauthtoken = hush", "line 1"),
    ("[Main]\nserverauthtoken = hush", "needs a serverhost"),
    ("[Main]\nserverhost = 127.0.0.1", "needs a serverauthtoken"),
    ("[Main]\nserverhost = 127.0.0.1\nserverport = hush", "serverport must be"),
])
def test_bad_settings_are_named(quarrel, text, complaint):
    (quarrel.folder / "settings").write_text(text)
    message = quarrel("submit", "--config", "settings", status=2).stderr
    assert complaint in message and "hush" not in message


def archive_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_signatures_are_downloaded_and_then_ignored(quarrel, server, findings):
    folder = quarrel.folder / "sigcache"
    folder.mkdir()
    signature = json.dumps({"symptoms": [{"type": "output", "value": "AddressSanitizer"}]})
    (folder / "1.signature").write_text("withdrawn")
    (folder / "mine.signature").write_text(signature.replace("Address", "Thread"))
    good = archive_of({"2.signature": signature, "2.metadata": "{}", "../3.signature": "outside"})

    for server.signatures in (b"", good[:-9], good.replace(b"symptoms", b"Symptoms")):
        assert "damaged" in quarrel("submit", "--download-signatures", status=2).stderr
        assert (folder / "1.signature").exists()
    server.signatures = good
    assert "1 signature in" in quarrel("submit", "--download-signatures").stdout
    assert sorted(path.name for path in folder.iterdir()) == [
        "2.metadata", "2.signature", "mine.signature"]
    assert not (quarrel.folder / "3.signature").exists()

    quarrel("submit", "--ignore", folder)
    assert ids_at(server) == [finding["id"] for finding in findings if finding["kind"] != "crash"]


def test_each_finding_matches_the_signature_that_the_server_makes_of_it(quarrel, server):
    names = ["asan-use-after-free", "asan-double-free", "asan-overflow-stripped", "v8-check"]
    found = [*crashes_with(map(report_of, names)),
             folders.finding(7, title="a (tier) differs"), folders.finding(8, kind="hang")]
    shutil.copytree(folders.make_folder(quarrel, "quarrel-out", found), quarrel.folder / "unsent")
    quarrel("submit")
    assert len(server.crashes) == len(found)
    for entry, own in zip(server.crashes, ids_at(server)):
        server.signatures = archive_of({"1.signature": signature_of(entry)})
        quarrel("submit", "--download-signatures")
        due = quarrel("submit", "-o", "unsent", "--dry-run", "--ignore", "sigcache").stdout
        assert [each["id"] for each in found if each["id"] not in due] == [own]
