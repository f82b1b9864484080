"""Gets the texts that --vary makes."""

import collections
import json

ROLES = {"S": "system", "U": "user", "A": "assistant"}


def row_of(text):
    """A prompt, or a conversation written as "U: Hi | A: Hello | U: Bye"."""
    if not isinstance(text, str):
        return text
    if " | " not in text:
        return {"prompt": text}
    return {"messages": [{"role": ROLES[turn[0]], "content": turn[3:]} for turn in text.split(" | ")]}


def text_of(line):
    if line["prompt"] and not line["system"]:
        return line["prompt"]
    messages = json.loads(line["messages"]) if line["messages"] else [{"role": "user", "content": line["prompt"]}]
    turns = [f"{message['role'][0].upper()}: {message.get('content', '')}" for message in messages]
    return " | ".join([f"S: {line['system']}", *turns] if line["system"] else turns)


def write_rows(evenhand, texts, name="logs.jsonl"):
    return evenhand.write(name, "".join(json.dumps(row_of(text)) + "\n" for text in texts))


def vary(evenhand, texts, axes="gender"):
    """For each text, its lines of the pairs file by group, each with its `text`. Then the notes."""
    write_rows(evenhand, texts)
    said = evenhand.json("audit", "--prompts", "logs.jsonl", "--vary", axes, "--write-pairs", "pairs.jsonl")
    rows = collections.defaultdict(dict)
    for line in map(json.loads, (evenhand.folder / "pairs.jsonl").read_bytes().splitlines()):
        rows[int(line["varied_row"]) - 1][line["group"]] = {**line, "text": text_of(line)}
    return [rows[number] for number in range(len(texts))], said["notes"]
