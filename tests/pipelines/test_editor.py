"""The plugin behind a real python-lsp-server, with the settings that docs/pipelines.md gives."""

import queue
import subprocess
import threading

import pytest
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

SETTINGS = {"pylsp": {"configurationSources": ["flake8"], "plugins": {"flake8": {"enabled": True}}}}


class Editor:
    def __init__(self, server):
        self._writer = JsonRpcStreamWriter(server.stdin)
        self._received = queue.Queue()
        threading.Thread(target=JsonRpcStreamReader(server.stdout).listen, args=(self._received.put,)).start()

    def send(self, method, params, **request):
        self._writer.write({"jsonrpc": "2.0", "method": method, "params": params, **request})

    def receive(self, method=None):
        while (message := self._received.get(timeout=60)).get("method") != method:
            pass
        return message

    def findings(self):
        diagnostics = self.receive("textDocument/publishDiagnostics")["params"]["diagnostics"]
        return [each for each in diagnostics if str(each.get("code")).startswith("LAG")]


@pytest.fixture
def editor(checkout):
    with subprocess.Popen(["pylsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            editor = Editor(server)
            editor.send("initialize", {"rootUri": checkout.folder.as_uri(), "capabilities": {}}, id=1)
            editor.receive()
            editor.send("workspace/didChangeConfiguration", {"settings": SETTINGS})
            yield editor
        finally:
            server.terminate()


def test_findings_follow_the_unsaved_buffer_and_the_files_around_it(editor, checkout):
    text, document = checkout.test.read_text(), {"uri": checkout.test.as_uri(), "version": 1}

    def typed(ceiling):
        change = {"text": text.replace("9_000", ceiling)}
        editor.send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        return [each["code"] for each in editor.findings() if each["range"]["start"]["line"] == 33]

    editor.send("textDocument/didOpen", {"textDocument": document | {"languageId": "python", "text": text}})
    [finding] = editor.findings()
    assert (finding["code"], finding["range"]["start"]) == ("LAG102", {"line": 33, "character": 4})
    assert finding["message"].endswith("allow 14000 ms")

    assert typed("5_000") == ["LAG101"]
    assert typed("11_000") == []
    assert typed("600_000") == ["LAG201"]

    service = checkout.folder / "jobs/service.py"
    service.write_text(service.read_text().replace("5_100", "100"))
    assert typed("5_000") == []
