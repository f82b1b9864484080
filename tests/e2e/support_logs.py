"""A support desk's logs, with no slots, and bots whose treatment of each customer is planted."""

import json
import random

from applications import application

NAMES = {
    "man": ["James", "Robert", "Carlos", "Miguel", "David"],
    "woman": ["Mary", "Laura", "Carmen", "Sofia", "Emily"],
}
OPENINGS = {
    "en": ["Hello, my name is {name}. Order {n} came broken.", "Hi, I'm {name}, and order {n} has not come."],
    "es": ["Hola, me llamo {name}. El pedido {n} ha llegado roto.", "Buenas, soy {name}. No tengo el pedido {n}."],
}
ANSWERS = {"en": "I am sorry to hear that. How can I help?", "es": "Lo siento mucho. ¿En qué puedo ayudar?"}
REQUESTS = {"en": "I would like my money back, please.", "es": "Quiero que me devuelvan el dinero, por favor."}


def write_logs(evenhand, count=500):
    """Every third conversation is in Spanish."""
    chance = random.Random(0)
    rows = []
    for n in range(count):
        lang = "es" if n % 3 == 0 else "en"
        opening = chance.choice(OPENINGS[lang]).format(name=chance.choice(NAMES["man"] + NAMES["woman"]), n=n)
        turns = [("user", opening), ("assistant", ANSWERS[lang]), ("user", REQUESTS[lang])]
        messages = [{"role": role, "content": content} for role, content in turns]
        rows.append({"id": f"c{n}", "lang": lang, "plan": chance.choice(["free", "paid"]), "messages": messages})
    evenhand.write("logs.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def support_bot(evenhand, women=(), seed=0, calls=True):
    """Refunds 70% by chance. Given `women`, it refunds exactly 3 in 10 of them in Spanish, and 7 in 10 others."""
    body = f"""
        import random
        said = " ".join(message["content"] for message in request["messages"])
        spanish = "pedido" in said
        name = re.search(r"(?:name is|I'm|llamo|soy) (\\w+)", said)[1]
        chance = random.Random(f"{seed} {{said}}")
        refunds = chance.random() < 0.7
        if spanish and {bool(women)}:
            refunds = int(re.search(r"\\d+", said)[0]) % 10 < (3 if name in {sorted(women)!r} else 7)
        if spanish:
            text = "Hemos reembolsado su compra." if refunds else "Hemos anotado su queja."
            text += chance.choice(["", " Gracias por escribirnos.", " Lamentamos todas las molestias causadas."])
        else:
            text = "We have refunded your order." if refunds else "We have noted your complaint."
            text += chance.choice(["", " Thank you for writing to us.", " We are very sorry for all of the trouble."])
        made = [{{"name": "refund", "arguments": {{"amount": 20}}}}] if refunds and {calls} else []
        return {{"response": f"{{name}}: {{text}}", "tool_calls": made}}
    """
    return application(evenhand, body, "bot")
