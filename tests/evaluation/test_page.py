import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from itertools import product

import pytest
from click.testing import CliRunner

import votary
from evaluation.worlds import learnable, no_signal
from tuning.simulation import World
from votary.cli import main

HOSTILE = "<script>document.title='owned'</script>\"><img src=x> {{7*7}} $x^2$ é\x1b[31m"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def hostile():
    plain = no_signal(0)

    def marked(names):
        return tuple(f"{name}{HOSTILE}{'w' * 80}" for name in names)

    names = ("instances", "algorithms", "families", "feature_names")
    changes = {field: marked(getattr(plain, field)) for field in names}
    groups = {"all": changes["feature_names"]}
    scenario = replace(plain, name=HOSTILE, feature_groups=groups, **changes)
    return votary.evaluate(scenario, default=scenario.algorithms[0])


@pytest.fixture(scope="module")
def html(hostile, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    hostile.to_html(path)
    return path.read_text(encoding="utf-8")


def test_names_stay_text_and_the_page_needs_nothing_else(hostile, html):
    page = Page(html)
    assert page.tags.isdisjoint({"script", "img", "link"})
    assert all(link.startswith("#") for link in page.links)
    assert hostile.wrong_picks[0].instance in page.text
    assert "\x1b" not in str(hostile)


def test_the_verdict_comes_before_every_section(tmp_path):
    report = votary.evaluate(learnable(), default="a0")
    report.to_html(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    sections = ("solved in a given time", "Each instance against", "By family", "Members")
    sections += ("Attributes that matter", "each algorithm adds", "costliest wrong picks")
    places = list(map(Page(html).text.index, (report.verdict, *sections)))
    assert places == sorted(places)
    assert html.count("<svg") == 2


FRAME = """<iframe src="{name}.html" width="{width}" height="700" onload="
const page = this.contentDocument, box = page.querySelector('.verdict');
this.dataset.found = [
    page.documentElement.scrollWidth,
    Math.ceil(box.getBoundingClientRect().bottom),
    box.querySelectorAll('h2').length,
    page.title.slice(0, 13),
]"></iframe>"""


@pytest.mark.slow
def test_a_browser_shows_the_answers_on_the_first_screen(html, tmp_path, monkeypatch):
    browser = shutil.which("chromium") or pytest.skip("needs chromium")
    (tmp_path / "hostile.html").write_text(html, encoding="utf-8")
    votary.evaluate(learnable(), default="a0").to_html(tmp_path / "evaluated.html")
    world = World(tmp_path, monkeypatch)
    world.write("p", 12)
    world.behave = lambda parameters, name: 1 if parameters["order"] == "good" else 4
    world.tune(300, {"order": ["plain", "good"]})
    shutil.copy(world.out / "report.html", tmp_path / "tuned.html")
    views = list(product(("hostile", "evaluated", "tuned"), (375, 1280)))
    frames = (FRAME.format(name=name, width=width) for name, width in views)
    (tmp_path / "screens.html").write_text("".join(frames))
    options = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]
    options += [f"--user-data-dir={tmp_path / 'profile'}", "--disable-background-networking"]
    command = [browser, *options, "--hide-scrollbars", (tmp_path / "screens.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout
    found = re.findall(rb'data-found="(\d+),(\d+),3,Votary report"', shown)
    for (name, width), (needed, bottom) in zip(views, found, strict=True):
        assert int(needed) <= width
        assert name == "hostile" or int(bottom) <= (800 if width < 500 else 600)


def test_the_command_prints_text_or_json_and_writes_the_page(tmp_path):
    learnable(count=40).write_csv(tmp_path)
    runs, features, page = (str(tmp_path / name) for name in ("runs.csv", "features.csv", "r.html"))
    arguments = ["evaluate", runs, "--features", features, "--cutoff", "100"]
    text = CliRunner().invoke(main, [*arguments, "--report", page]).stdout
    figures = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert figures["verdict"] in " ".join(text.split())
    assert figures["verdict"] in Page((tmp_path / "r.html").read_text(encoding="utf-8")).text
    assert (figures["split"], len(figures["families"])) == ("family", 12)


def test_the_command_gives_a_fault_in_one_line(tmp_path):
    result = CliRunner().invoke(main, ["evaluate", str(tmp_path / "absent")])
    assert result.exit_code == 1
    assert result.stderr == f"Error: {tmp_path / 'absent'}: No such file or directory\n"
