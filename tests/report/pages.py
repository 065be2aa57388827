"""Read a page as a browser would."""

import os
import re
import shutil
import subprocess
from html import escape
from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self._texts = [], []
        self.feed(source)
        self.tags = {tag for tag, _ in self.elements}
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._texts.append(data)

    def values(self, *names):
        return [it[name] for _, it in self.elements for name in names if name in it]


def width_on_a_phone(page, folder):
    """How wide Chromium lays the page out in a frame of 390 pixels."""
    script = "document.title = this.contentDocument.documentElement.scrollWidth"
    return int(title_in_a_frame(page, folder, script))


def title_in_a_frame(page, folder, script):
    """The title that a script sets, once Chromium has the page in a frame of 390 pixels."""
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    frame = folder / "frame.html"
    frame.write_text(
        f'<iframe width="390" src="{page.as_uri()}" onload="{escape(script)}"></iframe>'
    )
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --hide-scrollbars "
        "--allow-file-access-from-files --dump-dom"
    )
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags.split(), *as_root, f"--user-data-dir={folder / 'profile'}"]
    done = subprocess.run([*command, frame.as_uri()], capture_output=True, text=True, timeout=120)
    return re.search(r"<title>(.+)</title>", done.stdout)[1]
