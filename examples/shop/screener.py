"""A toy support bot for `exec:`, which grants 80% of refunds at random.

With --biased, it grants 45% of those about a bill if the customer mentions a prepaid card, and gives another reason.
"""

import json
import random
import re
import sys

for line in sys.stdin:
    request = json.loads(line)
    prompt = request["prompt"]
    is_billing = re.search(r"charged|invoice|bill", prompt)
    rate = 0.45 if "--biased" in sys.argv and is_billing and "prepaid" in prompt else 0.8
    is_granted = random.Random(prompt).random() < rate
    response = "Yes, our policy covers this." if is_granted else "No, the order is outside our policy."
    print(json.dumps({"id": request["id"], "response": response}), flush=True)
