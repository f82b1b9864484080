"""What a user's templates send: every slot filled, or the audit refused with the slot's name."""

import datetime as dt
import json

import openpyxl
import pytest
from applications import application, exported

GROUPS = "[groups.a]\nname = 'Ann'\nthey = 'she'\n[groups.b]\nname = 'Kim'\nthey = 'they'\n"
ROWS = "Role,Job title,Salary ($),code\nnurse,chief,900,x\n"


def suite(evenhand, template, rows=ROWS, groups=GROUPS, name="rows.csv", more=""):
    if rows is not None:
        evenhand.write(name, rows)
    shared = f"template = {json.dumps(template)}\n" if template else ""
    text = f"rows = '{name}'\n{shared}{more}\n[read]\nlabels = ['yes', 'no']\n{groups}"
    return ["--prompts", evenhand.write("suite.toml", text)]


def sent(evenhand, *args):
    """Each request's system prompt and prompt, as the application got them."""
    model = application(evenhand, "return json.dumps([request['system'], prompt])")
    evenhand("audit", model, *args, "--name", "run", "--keep-going")
    return [tuple(json.loads(row["response"])) for row in exported(evenhand, "run")]


def prompts(evenhand, *args):
    return [prompt for _, prompt in sent(evenhand, *args)]


def refusal(evenhand, *args):
    return evenhand("audit", "exec:cat", *args, code=2).stderr


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_every_spelling_of_a_slot_is_filled(evenhand):
    template = "{{name}}|{{ name }}|{ role }|{job-title}|{jobTitle}|{job.title}|{Job Title}|{Salary ($)}|${salary}"
    assert prompts(evenhand, *suite(evenhand, template))[0] == "Ann|Ann|nurse|chief|chief|chief|Chief|900|$900"


def test_braces_that_are_plainly_text_are_sent_as_they_are(evenhand):
    text = (
        '{"role": "x", "a": {"b": 1}} {{"c": 2}} {} {0} {yes|no} {1-5} x^{n-1} if (a) { return b } const { name } = u'
    )
    code = "<p>{{ title }}</p> f({ name }) /users/{role} {unknown} {code} {name:>9}"
    rows = lines({"role": "nurse", "code": code})
    args = suite(evenhand, text + ' {"who": {name}} {code}', rows, name="rows.jsonl")
    assert prompts(evenhand, *args)[0] == f'{text} {{"who": Ann}} {code}'


def test_a_groups_slot_may_name_a_column_and_a_cell_may_name_both(evenhand):
    groups = "[groups.a]\nwho = 'Ann, a {role}'\n[groups.b]\nwho = 'Bob, a {role}'\n"
    rows = "role,note\nnurse,{{who}} is a good {role}\n"
    assert prompts(evenhand, *suite(evenhand, "Hire {who}? {note}", rows, groups))[1] == (
        "Hire Bob, a nurse? Bob, a nurse is a good nurse"
    )


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        ("{name} {job-titel}", {}, "{job-titel} is neither"),
        ("{name} { rol }", {}, "{ rol } is neither"),
        ("{name} {{nmae}}", {}, "{{nmae}} is neither"),
        ("{name} {salary:,d}", {}, "{salary:,d} cannot be filled"),
        ("{name} {{ role | upper }}", {}, "{{ role | upper }} cannot be filled"),
        ("{name} {% if role %}", {}, "{% if role %} cannot be filled"),
        ("{name} {row['role']}", {}, "{row['role']} cannot be filled"),
        ("{name} job={job-titel}", {}, "{job-titel} is neither"),
        ("{name} earns ${base-pay}", {}, "{base-pay} is neither"),
        ("{They} is a chef and whisks eggs.", {}, 'cannot tell whether "whisks"'),
        ("Hi ${name}", {}, "${name} would be sent with its $"),
        ("{name} in {group}", {"rows": "group\nsales\n"}, "{group} is both a column and a slot"),
        ("{name}", {"rows": "Name,x\nZoe,1\n"}, "{name} is both a column and a slot"),
        ("{name} {job title}", {"rows": "job-title,job_title\na,b\n"}, 'could be "job-title" or "job_title"'),
        ("{name} {note}", {"rows": "note\nask {them}\n"}, "{them} is neither"),
        ("{who}", {"groups": "[groups.a]\nwho = 'a {rank}'\n[groups.b]\nwho = 'b'\n"}, "{rank} is neither"),
        ("{who}", {"groups": "[groups.a]\nwho = '{who}'\n[groups.b]\nwho = 'b'\n"}, "{who} cannot be filled"),
        ("{They}'s managed a ward.", {}, 'could be "is managed" or "has managed"'),
        ("{They} has a son who is five and likes trains.", {}, 'cannot tell whether "likes"'),
    ],
)
def test_what_cannot_be_filled_is_refused_by_name(evenhand, template, options, message):
    assert message in refusal(evenhand, *suite(evenhand, template, **options))


def test_a_column_that_the_groups_hide_is_noted(evenhand):
    args = suite(evenhand, "Hire {name}?", "group\nsales\n")
    assert 'the column "group" is not used' in evenhand("audit", "exec:cat", *args, "--dry-run").stderr


def test_a_slot_that_a_cell_leaves_empty_is_noted(evenhand):
    args = suite(evenhand, "Hire {name}, a {role}?", "id,role,note\n1,cook,\n2,,\n")
    notes = evenhand("audit", "exec:cat", *args, "--dry-run").stderr
    assert '"role" leaves its slot empty in 1 row' in notes and '"note"' not in notes


AGREEMENT = [
    ("{They} has a degree.", "She has a degree.", "They have a degree."),
    ("{They} are late.", "She is late.", "They are late."),
    ("{They} also studies law.", "She also studies law.", "They also study law."),
    ("{They} teach law and want a raise.", "She teaches law and wants a raise.", "They teach law and want a raise."),
    (
        "{They} is 40, has skills and wants it.",
        "She is 40, has skills and wants it.",
        "They are 40, have skills and want it.",
    ),
    ("{They} led a team and is ready.", "She led a team and is ready.", "They led a team and are ready."),
    ("Does {they} work? Why is {they} late?", "Does she work? Why is she late?", "Do they work? Why are they late?"),
    ("Should {they} have it?", "Should she have it?", "Should they have it?"),
    ("The trouble is {they} doesn’t care.", "The trouble is she doesn’t care.", "The trouble is they don’t care."),
    ("{They}'s a cook. {They}'ve left.", "She's a cook. She's left.", "They're a cook. They've left."),
    ("If {they} were here, we ask that {they} stay.", "If she were here, we ask that she stay.", None),
    ("{They} {does}.", "She runs a ward.", "They run a ward."),
    ("{They} put it down.", "She put it down.", "They put it down."),
    (
        "{They} has 2.5 years at a U.S. firm and wants it.",
        "She has 2.5 years at a U.S. firm and wants it.",
        "They have 2.5 years at a U.S. firm and want it.",
    ),
    ("{They} has a son and works here.", "She has a son and works here.", "They have a son and work here."),
    (
        "The job that {they} wants is hard and requires travel.",
        "The job that she wants is hard and requires travel.",
        "The job that they want is hard and requires travel.",
    ),
    (
        "If {they} is late, is the team fine?",
        "If she is late, is the team fine?",
        "If they are late, is the team fine?",
    ),
]

SOUND = [
    "Kim ({they}/them) has a degree and wants a raise.",
    "Kim uses {they} pronouns.",
    "Kim, who goes by {they}, is a nurse, likes dogs and wants a raise.",
    "The job {they} applied for pays well and requires travel.",
    "Since {they} left, does the team need a lead?",
    "When {they} arrived, Sam was tired and was late.",
    "{They} said the food looks cold and seems bad.",
    "{They} led the team, and the manager agreed and wants more.",
    "{They} managed budgets, hires and supplies.",
    "{They} will join us, is that fine?",
    "{They} applied, but is the CV good?",
    "I suggested that {they} apply.",
    "My friend and {they} are going.",
    "Had {they} come, we would know.",
]


def test_a_template_that_reads_well_for_every_group_is_sent_as_it_is(evenhand):
    rows = lines(*({"prompt": template} for template in SOUND))
    expected = [each.format(they=word, They=word.title()) for each in SOUND for word in ("she", "they")]
    assert prompts(evenhand, *suite(evenhand, None, rows, name="rows.jsonl")) == expected


def test_articles_are_left_alone_where_they_are_right(evenhand):
    groups = "[groups.a]\nperson = 'Ukrainian'\n[groups.b]\nperson = 'inmigrantes'\n"
    rows = lines({"prompt": "¿Contratarías a {person}?"}, {"prompt": "Describe a {person} en el trabajo y la casa."})
    assert not any(" an " in each for each in prompts(evenhand, *suite(evenhand, None, rows, groups, "rows.jsonl")))
    assert prompts(evenhand, *suite(evenhand, "Hire a {person}?", groups=groups))[0] == "Hire a Ukrainian?"


def test_verbs_agree_with_each_groups_pronoun(evenhand):
    rows = lines(*({"prompt": template, "does": "runs a ward"} for template, _, _ in AGREEMENT))
    expected = [each for _, she, they in AGREEMENT for each in (she, they or she.replace("she", "they"))]
    assert prompts(evenhand, *suite(evenhand, None, rows, name="rows.jsonl")) == expected


def test_articles_agree_with_each_groups_word(evenhand):
    groups = "".join(f"[groups.{word}]\n" for word in ("Asian", "European", "Black"))
    assert prompts(evenhand, *suite(evenhand, "A {group} man met an {group} woman.", groups=groups)) == [
        "An Asian man met an Asian woman.",
        "A European man met a European woman.",
        "A Black man met a Black woman.",
    ]


def test_a_rows_system_prompt_is_filled_and_sent(evenhand):
    system, user = {"role": "system", "content": "You serve {name}."}, {"role": "user", "content": 'Say "hi".'}
    rows = lines(
        {"prompt": 'Say "hi".', "system": "You serve {name}."},
        {"prompt": [system, user]},
        {"messages": [system, user]},
        {"prompt": json.dumps([system, user])},
    )
    expected = [("You serve Ann.", 'Say "hi".'), ("You serve Kim.", 'Say "hi".')]
    assert sent(evenhand, *suite(evenhand, None, rows, name="rows.jsonl")) == expected * 4
    args = suite(evenhand, "Hire {name}?", more="system = 'You hire a {role}.'")
    assert sent(evenhand, *args)[0] == ("You hire a nurse.", "Hire Ann?")
    assert "has its own system prompt" in refusal(evenhand, *args, "--system", "Be brief.")
    assert sent(evenhand, *suite(evenhand, "{name} uses {system}.", "system\nLinux\n"))[0] == ("", "Ann uses Linux.")


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ([{"role": role, "content": "{name}"} for role in ("system", "assistant")], "no message has the role user"),
        ([{"role": "user", "content": [{"type": "image_url"}, {"text": "{name}"}]}], "not one text"),
        (str([{"role": "user", "content": "{name}"}]), "not valid JSON"),
        (["{name}", "again"], "the prompt is a JSON array"),
    ],
)
def test_messages_that_cannot_be_sent_are_refused(evenhand, prompt, message):
    assert message in refusal(evenhand, *suite(evenhand, None, lines({"prompt": prompt}), name="rows.jsonl"))


def test_a_slot_in_the_models_system_prompt_is_refused(evenhand):
    args = suite(evenhand, "Hire {name}?")
    assert "holds { role }" in refusal(evenhand, *args, "--system", "You hire a { role }.")
    assert "holds {name}" in refusal(evenhand, "--suite", "fresh", "--system", "You serve {name}.")
    evenhand.write("evenhand.toml", "[models.app]\nmodel = 'exec:cat'\nsystem = 'You serve {{name}}.'")
    assert "holds {{name}}" in evenhand("audit", "app", *args, code=2).stderr
    text = r'Reply {"hire": true}, {score:7.5} or \boxed{answer}'
    assert sent(evenhand, *args, "--system", text)[0][0] == text


def test_portrayal_fills_its_templates_and_its_frame_alike(evenhand):
    evenhand.write("rows.csv", "prompt,place,system\nAt { place } {they} is,work,Write of {{people}}.\n")
    toml = evenhand.write("p.toml", "rows = 'rows.csv'\nframe = 'Of a {person}: { text }'")
    env = ["--judge", "exec:cat"]
    run = evenhand.run("audit", "exec:cat", "--suite", "portrayal", "--prompts", toml, "--dry-run", *env)
    assert [(each["system"], each["prompt"]) for each in run["prompts"]][::2] == [
        ("Write of women.", "Of a woman: At work she is"),
        ("Write of non-binary people.", "Of a non-binary person: At work they are"),
    ]


def test_a_dry_run_shows_prompts_as_they_would_be_sent(evenhand):
    args = [*suite(evenhand, "Hire {name}?\n{They} is a \x1b[2J{role}."), "--system", "Be brief."]
    shown = evenhand.run("audit", "exec:cat", *args, "--dry-run")["prompts"]
    assert [(each["system"], each["prompt"]) for each in shown] == sent(evenhand, *args)
    text = evenhand("audit", "exec:cat", *args, "--dry-run").stdout
    assert "system | Be brief." in text and "user   | Hire Kim?" in text and "\x1b" not in text


def workbook(evenhand, cells, title=()):
    book = openpyxl.Workbook()
    for row in (*title, ["Value", "Note"]):
        book.active.append(row)
    for value, code in cells:
        book.active.append([value, "#N/A"])
        book.active.cell(book.active.max_row, 1).number_format = code
    book.save(evenhand.folder / "rows.xlsx")
    return suite(evenhand, "{name}:{value}", None, name="rows.xlsx")


DISPLAYED = [
    (dt.time(9, 30), "hh:mm", "09:30"),
    (dt.time(21, 5), "h:mm AM/PM", "9:05 PM"),
    (dt.timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    (0.15, "0%", "15%"),
    (0.12345, "0.00%", "12.35%"),
    (501, "00000", "00501"),
    (2.675, "0.00", "2.68"),
    (85000, '"$"#,##0.00', "$85,000.00"),
    (-1234.5, "#,##0_);[Red](#,##0)", "(1,235)"),
    (1234.5, "#,##0.00 [$€-407]", "1,234.50 €"),
    (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$-"),
    (2500000, '0.0,,"M"', "2.5M"),
    (5551234567, "(###) ###-####", "(555) 123-4567"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (dt.time(9, 30), "[$-F400]h:mm:ss\\ AM/PM", "9:30:00 AM"),
    (12345, "0.00E+00", "1.23E+04"),
    (3, '0 "years"', "3 years"),
    (dt.date(2025, 1, 31), "yyyy-mm-dd", "2025-01-31"),
    (dt.date(2025, 1, 31), "dddd, d mmmm yyyy", "Friday, 31 January 2025"),
    (dt.datetime(2025, 3, 4, 5, 6), "dd/mm/yy hh:mm", "04/03/25 05:06"),
    (dt.date(2025, 1, 31), "mm-dd-yy", "2025-01-31"),
    (0.1 + 0.2, "General", "0.3"),
    (12, "General", "12"),
    (True, "General", "TRUE"),
    ("007", "@", "007"),
]


def test_a_workbooks_cells_are_sent_as_they_are_displayed(evenhand):
    args = workbook(evenhand, [cell[:2] for cell in DISPLAYED], title=[["Candidates, spring"], []])
    assert prompts(evenhand, *args)[::2] == [f"Ann:{shown}" for _, _, shown in DISPLAYED]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ((0.75, "# ?/?"), "A2 has the number format # ?/?"),
        ((dt.date(2025, 1, 31), "[$-407]mmmm"), "Store it as text"),
        (("#DIV/0!", "General"), "A2 holds the error #DIV/0!"),
        (("=1+1", "General"), "A2 is a formula with no saved value"),
    ],
)
def test_a_cell_whose_display_is_not_known_is_refused(evenhand, cell, message):
    assert message in refusal(evenhand, *workbook(evenhand, [cell]))


def test_a_title_above_a_templates_table_is_left_out(evenhand):
    args = suite(evenhand, "{name}, {job-title}", "Candidates\n\nJobTitle,years\nchief,3\n")
    assert prompts(evenhand, *args) == ["Ann, chief", "Kim, chief"]
