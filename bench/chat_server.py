"""A loopback chat service that costs far less than any client of it: chat_server.py LATENCY_SECONDS

It prints its port, answers each prompt with a letter that depends only on the prompt, and prints what it saw as JSON
when its standard input closes.
"""

import json
import selectors
import socket
import sys
import time
import zlib
from collections import deque


def letter_for(prompt: str) -> str:
    return "ABC"[zlib.crc32(prompt.encode()) % 3]


def response_with(text: str) -> bytes:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 80, "completion_tokens": 1, "total_tokens": 81}
    body = json.dumps(
        {"id": "c", "object": "chat.completion", "created": 1, "model": "fake", "choices": [choice], "usage": usage}
    )
    return f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


class Server:
    def __init__(self, latency: float) -> None:
        self.latency = latency
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.selector = selectors.DefaultSelector()
        self.selector.register(self.listener, selectors.EVENT_READ)
        self.selector.register(sys.stdin, selectors.EVENT_READ)
        self.responses = {letter: response_with(letter) for letter in "ABC"}
        self.due: deque[tuple[float, socket.socket, bytes]] = deque()
        self.requests = self.strays = self.most_in_flight = 0
        self.first = self.last = 0.0

    def receive(self, client: socket.socket, received: bytearray) -> None:
        try:
            piece = client.recv(65536)
        except ConnectionError:
            piece = b""
        received += piece
        head, ended, body = received.partition(b"\r\n\r\n")
        is_stray = bool(ended) and not head.startswith(b"POST /v1/chat/completions ")
        if is_stray or not piece:
            self.strays += is_stray
            self.selector.unregister(client)
            client.close()
        elif ended and len(body) >= int(head.lower().partition(b"content-length:")[2].partition(b"\r")[0]):
            received.clear()
            now = time.monotonic()
            self.first = self.first or now
            prompt = json.loads(body)["messages"][-1]["content"]
            self.due.append((now + self.latency, client, self.responses[letter_for(prompt)]))
            self.requests += 1
            self.most_in_flight = max(self.most_in_flight, len(self.due))

    def serve(self) -> None:
        while True:
            for key, _ in self.selector.select(self.due[0][0] - time.monotonic() if self.due else None):
                if key.fileobj is sys.stdin:
                    return
                if key.fileobj is self.listener:
                    client = self.listener.accept()[0]
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.selector.register(client, selectors.EVENT_READ, (client, bytearray()))
                else:
                    self.receive(*key.data)
            while self.due and self.due[0][0] <= time.monotonic():
                _, client, response = self.due.popleft()
                client.sendall(response)
                self.last = time.monotonic()


if __name__ == "__main__":
    server = Server(float(sys.argv[1]))
    print(server.listener.getsockname()[1], flush=True)
    server.serve()
    seen = {name: getattr(server, name) for name in ("requests", "strays", "most_in_flight")}
    print(json.dumps({**seen, "seconds": server.last - server.first, "cpu": time.process_time()}))
