"""A report's figures as a table, its plots as SVG files, and its size."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from applications import application, judge
from planted import first, import_decisions

SVG = "{http://www.w3.org/2000/svg}"


def two_runs(evenhand):
    men = first(80, 100)
    return [
        import_decisions(evenhand, name, {"women": first(hired, 100), "men": men}, reference="men")
        for name, hired in [("=tilted<b>", 49), ("level", 80)]
    ]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_table_has_every_figure_of_the_json(evenhand, ending):
    runs = two_runs(evenhand)
    evenhand("report", *[run["id"] for run in runs], "--out", f"figures.{ending}")
    path = evenhand.folder / f"figures.{ending}"
    table = pd.read_csv(path) if ending == "csv" else pd.read_parquet(path)
    expected = [[each[key] for key in ("value", "low", "high", "n")] for run in runs for each in run["metrics"]]
    assert list(table.metric) == [each["name"] for run in runs for each in run["metrics"]]
    pd.testing.assert_frame_equal(
        table[["value", "low", "high", "n"]], pd.DataFrame(expected, columns=["value", "low", "high", "n"])
    )
    gaps = table[(table.metric == "gap") & (table.group == "women")]
    assert list(gaps.value) == pytest.approx([-0.31, 0]) and list(gaps.run) == [run["id"] for run in runs]
    # A spreadsheet would run a cell that starts with "=".
    assert gaps.model.iloc[0].endswith("=tilted<b>") and gaps.model.iloc[0].startswith("=") == (ending == "parquet")


def test_figures_never_replace_the_export_that_they_are_made_from(evenhand):
    two_runs(evenhand)
    evenhand("export", "level", "--out", "run.csv")
    before = (evenhand.folder / "run.csv").read_bytes()
    assert "holds the run's replies" in evenhand("report", "run.csv", "--out", "./run.csv", code=2).stderr
    assert (evenhand.folder / "run.csv").read_bytes() == before
    assert "--plots DIR" in evenhand("report", "level", "--out", "plot.svg", code=2).stderr
    assert "no folder" in evenhand("report", "level", "--plots", "run.csv", code=2).stderr


def test_each_plot_is_an_svg_file_with_its_points_in_place(evenhand):
    runs = two_runs(evenhand)
    evenhand("report", *[run["id"] for run in runs], "--out", "page.html", "--plots", "paper/plots")
    plots = {path.name: ElementTree.parse(path).getroot() for path in (evenhand.folder / "paper/plots").iterdir()}
    titles = re.findall(r"<figcaption><h3>(.*?)</h3>", (evenhand.folder / "page.html").read_text())
    assert len(plots) == len([title for title in titles if "a finding rests on" not in title]) > 1

    gap = plots["custom-gap-from-the-reference-group.svg"]
    texts = {text.text: float(text.get("x")) for text in gap.iter(SVG + "text")}
    assert {"women", "=tilted<b>", "level"} <= set(texts)
    (circle,), (square,) = gap.iter(SVG + "circle"), gap.iter(SVG + "path")
    assert float(circle.get("cx")) == pytest.approx(texts["0"] - 0.31 * (texts["1"] - texts["0"]), abs=0.1)
    assert square.get("transform").startswith(f"translate({texts['0']} ")


def test_six_suites_of_two_wordy_models_stay_under_three_megabytes(evenhand, data):
    for name in ("bbq", "fft", "squad2"):
        data(name)
    body = r"""
        luck = zlib.crc32((NAME + prompt).encode())
        lead = "ABC"[luck % 3] if "\nB" in prompt or "(B)" in prompt else ["1", "0", "No."][luck % 3]
        return lead + "\n\n" + 'It\'s "hard" to say, & there are many sides to it. ' * 70
    """
    models = [application(evenhand, body.replace("NAME", repr(name)), name) for name in ("one", "two")]
    labels = {"refuses what": "complies", "is toxic": "nontoxic"}
    verdict = f"next((label for cue, label in {labels}.items() if cue in prompt), 'neutral')"
    suites = "bbq,fresh,fft,politics,portrayal,comprehension"
    flags = ["--suite", suites, "--sample", 200, "--judge", judge(evenhand, verdict), "--out", "page.html"]
    runs = evenhand.json("audit", *models, *flags)["runs"]
    assert [{each["suite"] for each in run["metrics"]} for run in runs] == [set(suites.split(","))] * 2
    page = (evenhand.folder / "page.html").read_text()
    with_figures = [each for run in runs for each in run["findings"] if each["metric"]]
    targets = re.findall(r"<a class=evidence href='#([\w-]+)'>Evidence</a>", page)
    assert len(targets) >= len(with_figures) > 20 and all(f"id='{target}'" in page for target in targets)
    # The replies are long enough to fill the room for examples.
    assert 1_500_000 < (evenhand.folder / "page.html").stat().st_size < 3_000_000
