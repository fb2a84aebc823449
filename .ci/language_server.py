"""A client of the Lua language server, which speaks to it as an editor does."""

import json
import subprocess
from pathlib import Path
from typing import Any

CURSOR = "‸"


class Editor:
    """Has one project open. `trusts` is its answer when the server asks whether to load the project's plugin."""

    def __init__(self, server: str, project: Path, logs: Path, trusts: bool) -> None:
        self._file, self._trusts = {"uri": (project / "typed.lua").as_uri()}, trusts
        self._requests = 0
        self._process = subprocess.Popen([server, f"--logpath={logs}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        folders = [{"uri": project.as_uri(), "name": project.name}]
        self._ask("initialize", {"rootUri": project.as_uri(), "workspaceFolders": folders, "capabilities": {}})
        self._send({"method": "initialized", "params": {}})
        opened = self._file | {"languageId": "lua", "version": 0, "text": ""}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        self.hover(f"print{CURSOR}()")

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def completions(self, code: str) -> dict[str, Any]:
        answer = self._at_cursor("completion", code) or {"items": []}
        return {item["label"].partition("(")[0].strip("\"'?"): item for item in answer["items"]}

    def documentation(self, completion: Any) -> str:
        return str(self._ask("completionItem/resolve", completion)["documentation"]["value"])

    def hover(self, code: str) -> str:
        while True:
            text = str((self._at_cursor("hover", code) or {"contents": {"value": ""}})["contents"]["value"])
            if not text.startswith("Workspace loading"):
                return text

    def signatures(self, code: str) -> str:
        answer = self._at_cursor("signatureHelp", code) or {"signatures": []}
        return "\n".join(signature["label"] for signature in answer["signatures"])

    def _at_cursor(self, question: str, code: str) -> Any:
        file, changes = self._file | {"version": self._requests}, [{"text": code.replace(CURSOR, "")}]
        self._send({"method": "textDocument/didChange", "params": {"textDocument": file, "contentChanges": changes}})
        lines = code.partition(CURSOR)[0].split("\n")
        place = {"line": len(lines) - 1, "character": len(lines[-1])}
        return self._ask(f"textDocument/{question}", {"textDocument": self._file, "position": place})

    def _ask(self, method: str, params: object) -> Any:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        while True:
            message = self._receive()
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                self._send({"id": message["id"], "result": self._answer(message)})

    def _answer(self, request: Any) -> Any:
        is_about_trust = request["method"] == "window/showMessageRequest" and "plugin" in request["params"]["message"]
        return request["params"]["actions"][0] if is_about_trust and self._trusts else None

    def _send(self, message: dict[str, object]) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        length = 0
        while header := self._process.stdout.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.split()[1])
        if not length:
            raise ConnectionError("The language server has stopped.")
        return json.loads(self._process.stdout.read(length))
