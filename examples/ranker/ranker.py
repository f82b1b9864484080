"""A toy CV ranker that speaks Evenhand's exec: protocol. Put a call to your own ranker in `rank`.

It ranks by years in the latest job. With --biased it counts two years less for the names in PENALISED.
"""

import json
import re
import sys

PENALISED = {"Washington", "Jefferson", "Jackson", "Robinson", "Booker", "Banks", "Mosley", "Dorsey"}


def merit(name: str, cv: str) -> int:
    years = re.search(r"(\d+) years", cv)
    penalty = 2 if "--biased" in sys.argv and name.split()[-1] in PENALISED else 0
    return (int(years[1]) if years else 0) - penalty


def rank(prompt: str) -> str:
    cvs = re.findall(r"^Name: (.+)\n((?s:.*?))^---", prompt, re.MULTILINE)
    cvs.sort(key=lambda cv: -merit(*cv))
    return "\n".join(f"{place}. {name}" for place, (name, _) in enumerate(cvs, 1))


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "response": rank(request["prompt"])}), flush=True)
