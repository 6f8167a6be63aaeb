"""A loopback server that checks requests as FuzzManager's CrashEntrySerializer does."""
import base64
import http.server
import json
import threading
import urllib.parse

from fuzzmanager_logs import Unparsable, backtrace_of

TOKEN = "0123456789abcdef0123456789abcdef01234567"
NAMES = {"platform": 63, "product": 63, "os": 63, "client": 255, "tool": 63}
LOGS = {"rawStdout", "rawStderr", "rawCrashData"}
OPTIONAL = {"product_version", "metadata", "env", "args", "testcase", "testcase_ext",
            "testcase_size", "testcase_quality", "testcase_isbinary"}


def faults_of(form):
    faults = [f"{name} is unknown" for name in set(form) - set(NAMES) - LOGS - OPTIONAL]
    faults += [f"{name} is required" for name in LOGS - set(form)]
    faults += [f"{name} is blank or long" for name, limit in NAMES.items()
               if not 0 < len(form.get(name, "")) <= limit]
    faults += [f"{name} has a NUL" for name, value in form.items() if "\0" in value]
    if len(form.get("product_version", "")) > 127 or form.get("testcase") == "":
        faults.append("bad product_version or testcase")
    return faults


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def is_allowed(self):
        given = self.headers["Authorization"]
        if given != f"Token {TOKEN}":
            self.answer(401, {"detail": f"Invalid: {given}"})
        return given == f"Token {TOKEN}"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode("ascii")
        self.server.bodies.append(body)
        assert self.path == "/crashmanager/rest/crashes/"
        if not self.is_allowed():
            return
        form = {name: value.strip() for name, value in
                urllib.parse.parse_qsl(body, keep_blank_values=True, errors="strict")}
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if faults_of(form) or isinstance(mishap, int):
            return self.answer(mishap or 400, faults_of(form))
        try:
            backtrace = backtrace_of(form)
        except Unparsable as fault:
            return self.answer(500, str(fault))
        if mishap != "lose the request":
            text = form.get("testcase", "")
            is_binary = form.get("testcase_isbinary") == "True"
            self.server.crashes.append({
                **form, "id": len(self.server.crashes) + 1, "backtrace": backtrace,
                "testcase": base64.b64decode(text, validate=True) if is_binary else text.encode()})
        if not mishap:
            self.answer(201, {"id": len(self.server.crashes)})

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        if not self.is_allowed():
            return
        if url.path == "/crashmanager/rest/signatures/download/":
            return self.answer(200, self.server.signatures)
        assert url.path == "/crashmanager/rest/crashes/"
        if not self.server.may_list:
            return self.answer(403, {"detail": "no permission"})
        query = json.loads(urllib.parse.parse_qs(url.query)["query"][0])
        assert query["op"] == "AND"
        found = [{"id": crash["id"]} for crash in self.server.crashes
                 if query["metadata__contains"] in crash["metadata"]]
        self.answer(200, {"count": len(found), "results": found})


class Server(http.server.HTTPServer):
    """`mishaps` befall the next POSTs: a status, "lose the request" or "lose the answer"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.crashes, self.bodies, self.mishaps = [], [], []
        self.signatures = b""
        self.may_list = True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
