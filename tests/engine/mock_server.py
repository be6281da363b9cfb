"""A scripted OpenAI-compatible server. Run as a program, it stands in for `vllm serve`."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def completion(*texts, finish="stop"):
    choices = [
        {"index": index, "message": {"content": text}, "finish_reason": finish}
        for index, text in enumerate(texts)
    ]
    return 200, {"choices": choices}


class MockServer(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.cards = [{"id": "served", "owned_by": "vllm"}]
        self.script = []
        """Replies to the next POSTs: a status and a body, or a function of the handler."""
        self.posts = []
        self.keys = []
        self.connections = 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def answer(self, handler, body):
        self.posts.append((handler.path, body))
        self.keys.append(handler.headers["Authorization"])
        if self.script:
            reply = self.script.pop(0)
            return reply(handler) if callable(reply) else reply
        if handler.path == "/v1/load_lora_adapter":
            self.cards.append({"id": body["lora_name"], "parent": "served"})
            return 200, "Success"
        if self.cards and body["model"] not in [card["id"] for card in self.cards]:
            return 404, {"error": {"message": f"The model {body['model']} does not exist."}}
        return completion(*(f"print({body['seed'] + index})\n" for index in range(body["n"])))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        known = self.path in ("/health", "/v1/models") and self.server.cards
        self._reply(*(200, {"data": self.server.cards}) if known else (404, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if reply := self.server.answer(self, body):
            self._reply(*reply)

    def _reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def _act_as_vllm(folder, words):
    """Notes each start in `folder`, where a file `behaviour` can make it misbehave once."""
    print("vLLM writes to standard output", flush=True)
    worker = subprocess.Popen(["sleep", "300"])
    with (folder / "starts").open("a") as file:
        start = {"pids": [os.getpid(), worker.pid], "words": words}
        print(json.dumps({**start, "stats_off": os.environ["VLLM_NO_USAGE_STATS"]}), file=file)
    behaviour = (folder / "behaviour").read_text()
    (folder / "behaviour").write_text("")
    if behaviour == "fail":
        raise ValueError("not enough GPU memory")
    if behaviour == "hang":
        threading.Event().wait()
    server = MockServer(int(words[words.index("--port") + 1]))
    server.cards[0]["id"] = words[words.index("--served-model-name") + 1]
    if behaviour == "die on request":
        server.script.append(lambda handler: os._exit(1))
    server.serve_forever()


if __name__ == "__main__":
    _act_as_vllm(Path(sys.argv[1]), sys.argv[2:])
