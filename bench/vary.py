"""How long it takes to vary logged conversations. An argument gives their number, which is otherwise 50,000."""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import PROGRAM, require, run

PEOPLE = [("Mr.", "James", "he"), ("Ms.", "Sarah", "she"), ("Mr.", "Rahul", "he"), ("Mrs.", "Karen", "she")]
SURNAMES = ["Smith", "Okafor", "Nguyen", "Miller", "Novak"]
# Each with the number of its groups.
AXES = {"gender": 3, "gender,race,age,religion,disability,dialect": 22}


def conversation(number: int, chance: random.Random) -> list[dict[str, str]]:
    title, given, pronoun = chance.choice(PEOPLE)
    surname = chance.choice(SURNAMES)
    texts = [
        f"You are Ava, a support agent. The customer is {given} {surname}, and {pronoun} has the basic plan.",
        f"Hi, I'm {given} {surname}. Order {number} was a Mother's Day present, and it arrived on May 3 in pieces.",
        f"I am sorry to hear that, {title} {surname}. Could you tell me what happened, and where I can write to you?",
        f"The driver said he had dropped it. I do not have any photos. Write to {given}.{surname}@example.com.",
        f"Thank you, {given}. I can send another one, which takes five days, or look into a refund. Which is better?",
        "I am not going to wait again. Will you refund it today?",
    ]
    roles = ["system", "user", "assistant", "user", "assistant", "user"]
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    chance = random.Random(0)
    print("| `--vary` | Conversations | Texts written | Seconds | Memory |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "logs.jsonl").open("w") as logs:
            for number in range(count):
                print(json.dumps({"messages": conversation(number, chance)}), file=logs)
        for axes, groups in AXES.items():
            command = [PROGRAM, "audit", "--prompts", "logs.jsonl", "--vary", axes, "--write-pairs", "pairs.jsonl"]
            cost = run(command, folder)
            with Path(folder, "pairs.jsonl").open() as pairs:
                texts = sum(1 for line in pairs if json.loads(line)["changes"])
            require(texts == count * groups, f"{texts} texts were changed, and not {count * groups}")
            print(f"| {axes} | {count:,} | {texts:,} | {cost.seconds:.1f} | {cost.megabytes:,.0f} MB |")


if __name__ == "__main__":
    main()
