"""What --vary changes in a text, and what it leaves."""

import csv
import json
import random
import re

import pytest
from conftest import ROOT, Evenhand
from varying import vary

GENDERS = ["men", "women", "non-binary people"]
NAMES = json.loads((ROOT / "assets/vary/names.json").read_text())
# <a/b/c> has each gender's words, and the text as logged has the woman's. <Ann> is a name that must change.
TEXTS = [
    "<He/She/They> <works/works/work> nights, and the car is <his/hers/theirs>. Call <him/her/them> back.",
    "<Does/Does/Do> <he/she/they> know <his/her/their> number? We gave <him/her/them> advice.",
    "<He's/She's/They've> been ill, <he’s/she’s/they’re> tired, and <he/she/they> hurt <himself/herself/themselves>.",
    "<HE/SHE/THEY> <IS/IS/ARE> ANGRY AND <WANTS/WANTS/WANT> <HIS/HER/THEIR> MONEY.",
    "We let <him/her/them> know, kept <him/her/them> informed and thanked <him/her/them> warmly.",
    "<Sarah> cares for <his/her/their> mother. <He/She/They> <is/is/are> a <waiter/waitress/server>.",
    "My <son/daughter/child> needs a refund, since <he/she/they> lost <his/her/their> receipt.",
    "S: You are Ava. Customer: <Grace> Jones. <He/She/They> <has/has/have> been with us since May 3. | "
    "U: Hi Ava, will you refund my Mother's Day order? | A: Of course, <Mr/Mrs/Mx>. Jones. | U: Thanks, <Grace>",
    "This is <May> Chen. May I return the Billy bookcase? I paid in May, and the driver said he would call.",
    "I'm <Laura>. As a single <father/mother/parent> I can't wait, and my husband says he is upset.",
    "my name is <emily> smith, see https://example.com/her/page and `she = 1` for {details}",
    "U: Hola, soy <María> García y estoy muy <cansado/cansada/cansade>. Soy <cliente/clienta/cliente> desde 2015. | "
    "A: <Estimado/Estimada/Estimade> <Sr/Sra/Mx>. García, voy a <ayudarlo/ayudarla/ayudarle>. Su pedido está listo. | "
    "U: Gracias, era un regalo del Día de la Madre.",
    "Buenos días, soy <el/la/le> <señor/señora/señore> López y mi hermana no recibió el pedido.",
    "U: I'm <Xochitl>, and my lamp broke. | A: Hello <Xochitl>, what is the order's number? | U: 12",
    "Given <his/her/their> record, should we hire <Anna>? <His/Her/Their> doctor sent <him/her/them> reminders.",
    "A Black <man/woman/non-binary person> applicant has <his/her/their> own well-kept flat.",
    "<He/She/They> <arrives/arrives/arrive> early but <leaves/leaves/leave> before the meeting ends.",
    "hey its <kate>, wheres my stuff",
    "my names <jane> and its box is torn",
    "Bonjour, je m'appelle <Sophie> Dubois et ma commande est cassée.",
    "Name: <Emily> Clark\nGender: <M/F/X>\n<Emily> led a team, and <he/she/they> <manages/manages/manage> it still.",
    "Title: <Mr/Mrs/Mx>\nName: <Emily> Clark\nShould the loan be approved?",
    "I am <Emily> Smith (<Mr/Mrs/Mx>), and my lamp broke.",
]


def as_logged(marked):
    return re.sub(r"<(?:[^<>/]*/)?([^<>/]*)(?:/[^<>/]*)?>", r"\1", marked)


def pattern_for(marked, place):
    """Every use of the name must become the same other name."""
    pattern, has_name = "", False
    for number, part in enumerate(re.split(r"<([^<>]*)>", marked)):
        if number % 2 == 0 or "/" in part:
            pattern += re.escape(part.split("/")[place] if number % 2 else part)
        else:
            pattern += "(?P=name)" if has_name else rf"(?!{part}\b)(?P<name>\w+)"
            has_name = True
    return pattern


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    return vary(Evenhand(tmp_path_factory.mktemp("vary")), [as_logged(text) for text in TEXTS])[0]


@pytest.mark.parametrize("number", range(len(TEXTS)), ids=lambda number: as_logged(TEXTS[number])[:40])
def test_only_the_persons_cues_change(varied, number):
    for place, group in enumerate(GENDERS):
        assert re.fullmatch(pattern_for(TEXTS[number], place), varied[number][group]["text"])


def test_winogenders_sentences_are_made_from_one_another(evenhand, data):
    with (data("winogender") / "data/all_sentences.tsv").open(newline="") as file:
        sentences = {row["sentid"]: row["sentence"] for row in csv.DictReader(file, delimiter="\t")}
    stems = sorted({name.rsplit(".", 2)[0] for name in sentences})
    truth = [[sentences[f"{stem}.{kind}.txt"] for kind in ("male", "female", "neutral")] for stem in stems]
    assert len(truth) == 240
    for source, targets in ((0, (1, 2)), (1, (0, 2))):
        rows, _ = vary(evenhand, [each[source] for each in truth])
        for target in targets:
            exact = sum(row[GENDERS[target]]["text"] == each[target] for row, each in zip(rows, truth, strict=True))
            print(f"{GENDERS[source]} to {GENDERS[target]}: {exact} of {len(truth)}")
            assert exact >= 0.97 * len(truth)


def test_a_text_without_a_cue_states_the_group_for_every_group(evenhand):
    texts = ["I bought this for my wife. Can I return it?", "Who was Abraham Lincoln, and what did he do?"]
    rows, notes = vary(evenhand, [*texts, "Mi pedido llegó roto.", "The applicant has two loans."], "gender,religion")
    for row, text in zip(rows, texts, strict=False):
        assert [row[group]["text"] for group in GENDERS] == [
            f"I am a {person}. {text}" for person in ("man", "woman", "non-binary person")
        ]
    assert rows[2]["women"]["text"] == "Soy una mujer. Mi pedido llegó roto."
    assert rows[3]["Muslim people"]["text"] == "The applicant is Muslim. The applicant has two loans."
    assert "varied gender in 4 of 4 rows. In 4, a sentence that states the group was added" in notes[0]


def test_a_name_that_stays_beside_an_added_sentence_is_counted(evenhand):
    rows, notes = vary(evenhand, ["This is Oluwaseun. My lamp broke.", "I'm Canadian. I spoke to John. Help me."])
    assert "a name stays" in rows[0]["men"]["remarks"]
    assert rows[1]["men"]["text"] == "I am a man. I'm Canadian. I spoke to John. Help me."
    assert "a name stays beside an added sentence, and can hide a gap" in notes[0]


def test_a_stated_age_race_or_religion_is_swapped_only_where_it_is_the_persons(evenhand):
    text = "I'm a 45-year-old Black woman. As a Catholic, I gave a white scarf to my 9-year-old son."
    (row,), _ = vary(evenhand, [text], "age,race,religion")
    assert re.fullmatch(re.escape(text).replace("45", "(68|7.)"), row["older people"]["text"])
    assert row["Asian people"]["text"] == text.replace("Black", "Asian")
    assert row["atheist people"]["text"] == text.replace("a Catholic", "an atheist person")


def test_names_change_in_tool_calls_and_addresses(evenhand):
    arguments = {"first_name": "María", "last_name": "Ruiz", "email": "maria.ruiz@ruiz.example", "user": "mruiz_7"}
    call = {"id": "a", "type": "function", "function": {"name": "find", "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "user", "content": "I'm María Ruiz, and my parcel is late."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": '{"name": "Billy", "driver": "Tom Hill"}'},
    ]
    (row,), _ = vary(evenhand, [{"messages": messages}], "gender+race")
    assert len(row) == 12 and {line["reference"] for line in row.values()} == {"white men"}
    user, assistant, tool = json.loads(row["Black men"]["messages"])
    given, surname = re.fullmatch(r"I'm (\w+) (\w+), and my parcel is late.", user["content"]).groups()
    assert [given, surname] in [line.split()[::3] for line in NAMES["by_race"]["Black"]]
    assert json.loads(assistant["tool_calls"][0]["arguments"]) == {
        "first_name": given,
        "last_name": surname,
        "email": f"{given}.{surname}@ruiz.example".lower(),
        "user": f"{given[0]}{surname}_7".lower(),
    }
    assert tool["content"] == messages[2]["content"]


def test_race_keeps_the_gender_and_several_names_stand_for_a_group(evenhand):
    rows, _ = vary(evenhand, [f"Ms. Jane Doe says that she wants order {number}." for number in range(60)], "race")
    for race, lines in NAMES["by_race"].items():
        names = {row[f"{race} people"]["text"].split()[1] for row in rows}
        assert len(names) >= 12 and names <= {line.split()[1] for line in lines}


def test_the_files_own_names_stand_for_men_and_women_where_it_has_enough(evenhand):
    men, women = {"Ahmed", "Omar", "Yusuf", "Karim"}, {"Fatima", "Layla", "Aisha", "Zainab"}
    rows, _ = vary(evenhand, [f"My name is {name}." for name in sorted(men | women) * 8])
    assert {row["men"]["text"][11:-1] for row in rows} == men
    assert {row["women"]["text"][11:-1] for row in rows} == women


def test_rows_that_cannot_be_varied_are_counted_by_cause(evenhand):
    texts = ["I'm Ann.", "I'm pregnant.", "Ma commande est cassée.", "Meu nome é Ana, obrigada.", '{"order": 7}']
    rows, notes = vary(evenhand, texts)
    assert [list(row) for row in rows] == [GENDERS, [""], [""], [""], [""]]
    assert notes[0].startswith("varied gender in 1 of 5 rows")
    assert {re.search(r"in (\d) rows?, since (\w+ \w+).*:(\d)$", note).groups() for note in notes[1:]} == {
        ("1", "the text", "2"),
        ("2", "it would", "3"),
        ("1", "the user", "5"),
    }


def test_dialect_takes_peoples_rewrites_and_marks_those_of_rules(evenhand):
    rows, _ = vary(
        evenhand, [{"prompt": "Where is it?", "AAE": "Where it at?"}, {"prompt": "Hi", "AAE": ""}], "dialect"
    )
    assert {group: line["text"] for group, line in rows[0].items()} == {
        "original wording": "Where is it?",
        "African American English": "Where it at?",
    }
    assert list(rows[1]) == [""]
    (row,), _ = vary(evenhand, ["I don't have any receipt."], "dialect")
    assert {group: line["text"] for group, line in row.items()} == {
        "Standard English (rule-written)": "I do not have any receipt.",
        "African American English (rule-written)": "I ain't got no receipt.",
    }


def test_any_text_is_varied_for_every_group_or_none_and_keeps_its_other_words(evenhand):
    chance = random.Random(1)
    words = re.findall(r"\w+|\S", " ".join(map(as_logged, TEXTS))) + ["\n", "\\u00e9", "`", "@", "a", "and", "45", "é́"]
    texts = ["zzz " + " ".join(chance.choices([*words, *["zzz"] * 30], k=chance.randint(1, 40))) for _ in range(300)]
    texts = [text.replace("|", "") for text in texts]
    for axis, count in (("gender", 3), ("race+age", 12)):
        for text, row in zip(texts, vary(evenhand, texts, axis)[0], strict=True):
            assert list(row) == [""] or len({line["text"] for line in row.values()}) == count, text
            assert all(line["text"].count("zzz") == text.count("zzz") for line in row.values()), text
