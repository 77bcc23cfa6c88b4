"""Reading pages as a person would, and scoring a day again with awkward text in it."""

import shutil
from html.parser import HTMLParser

import numpy as np
import pyarrow as pa

from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.outcomes import Outcomes

AWKWARD = ["<script>alert(1)</script>", "](http://x)", "![a](http://x/a) | *b* www.x.org"]


class Parsed(HTMLParser):
    """The text of some HTML, and its tags with their attributes."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def names(self):
        return {tag for tag, _ in self.tags}


def copy_of(home, folder):
    """A home that a test may change."""
    shutil.copytree(home.root, folder / "home", ignore=shutil.ignore_patterns("prefect"))
    return Home.open(folder / "home")


def score(home, day):
    """Score and publish a day through its task, without a Prefect server."""
    from splitvote.tasks.detection import score_day

    with home.lock():
        outcome = score_day.fn(home, day)
        Outcomes(home).publish(outcome)
    return outcome


def rename_services(home, day, names):
    """Share these names out among the day's services."""
    records = Lake(home.lake_url).records
    table, note = records.read(day), records.note(day)
    services = pa.array(np.resize(names, len(table)))
    position = table.schema.get_field_index("service")
    records.write(day, table.set_column(position, "service", services), **note)
