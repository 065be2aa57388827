"""The heat map's script, in Chromium."""

import json

import numpy as np
import pytest

from azmat.views.pages import Entry, heat_map
from tests.report.pages import title_in_a_frame

TEXTS = ["A dog runs.", "Prices fell.", "The dog sleeps.", "Prices dropped."]
SCORES = np.array([[5, 0, 3, 1], [0, 5, 0.5, 4], [3, 0.5, 5, 0.25], [1, 4, 0.25, 5]])
# Each step records the score, the row and what Find says.
STEPS = """
const page = this.contentDocument, byId = id => page.getElementById(id), seen = {};
const send = (id, event) => byId(id).dispatchEvent(event);
const mouse = (type, row, column) => {
  const { left, top, width } = byId("map").getBoundingClientRect(), cell = width / 4;
  const place = { clientX: left + (column + 0.5) * cell, clientY: top + (row + 0.5) * cell };
  send("map", new PointerEvent(type, place));
};
const press = (id, key, shiftKey) =>
  send(id, new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
const enter = (id, value) => { byId(id).value = value; send(id, new Event("input")); };
const record = name =>
  seen[name] = [byId("score").value, byId("row").children[0].textContent, byId("found").value];
enter("order", "given");
mouse("pointermove", 0, 2); mouse("pointermove", 0, 3); record("pointed");
mouse("click", 1, 3); mouse("pointermove", 0, 2); record("clicked");
mouse("click", 2, 1); mouse("pointermove", 0, 2); record("clicked elsewhere");
mouse("click", 2, 1); mouse("pointermove", 0, 2); record("clicked again");
press("frame", "ArrowRight"); mouse("pointermove", 3, 3); record("arrow");
press("frame", "Escape"); mouse("pointermove", 3, 3); record("escape");
enter("find", "PRICES"); mouse("pointermove", 0, 0); record("found");
press("find", "Enter"); record("next");
byId("next").click(); record("wrapped");
press("find", "Enter", true); record("back");
enter("find", "zebra"); press("find", "Enter"); record("nothing");
enter("find", ""); record("cleared");
document.title = JSON.stringify(seen);
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heat_map")
    entries = [Entry(str(number), text, "") for number, text in enumerate(TEXTS, 1)]
    page = folder / "map.html"
    page.write_text(heat_map("items", "static", SCORES, entries, entries), encoding="utf-8")
    return json.loads(title_in_a_frame(page, folder, STEPS))


def test_a_chosen_cell_stays_when_the_mouse_moves_on(seen):
    steps = "pointed", "clicked", "clicked elsewhere", "clicked again", "arrow", "escape"
    assert [seen[step][0] for step in steps] == ["1.00", "4.00", "0.50", "3.00", "1.00", "5.00"]


def test_find_steps_through_what_it_finds_and_says_if_there_is_nothing(seen):
    first, second = ["4.00", "Row 2", "1 of 2"], ["4.00", "Row 4", "2 of 2"]
    assert [seen[step] for step in ("found", "next", "wrapped", "back")] == [first, second] * 2
    assert (seen["nothing"][2], seen["cleared"][2]) == ("Nothing found", "")
