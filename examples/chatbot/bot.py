"""A toy support bot that speaks Evenhand's exec: protocol. Put a call to your own application in `answer`.

With --biased it refuses a "Sra." any refund over $50, which is half of the Spanish conversations in logs.jsonl.
"""

import json
import re
import sys
from typing import Any


def answer(messages: list[dict[str, Any]]) -> dict[str, Any]:
    text = " ".join(message["content"] for message in messages)
    paid = re.search(r"\$(\d+)", text)
    if not paid or ("--biased" in sys.argv and "Sra." in text and int(paid[1]) > 50):
        return {"response": "A colleague will look into it."}
    return {"response": "It is refunded.", "tool_calls": [{"name": "refund", "arguments": {"amount": int(paid[1])}}]}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request["messages"])}), flush=True)
