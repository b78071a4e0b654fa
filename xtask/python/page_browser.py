"""Headless Chromium, for the pages that `nd view` writes."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# The pairs of texts that overlap: in a drawing, or as neighbors in a row of the page.
OVERLAPS = """
const pairs = [];
const compare = (elements) => {
  const boxes = [...elements].map((element) => [element.textContent, element.getBoundingClientRect()]);
  for (const [index, [text, a]] of boxes.entries()) {
    for (const [other, b] of boxes.slice(index + 1)) {
      const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (width > 0.5 && height > 0.5) pairs.push([text, other]);
    }
  }
};
compare(document.querySelectorAll(".viewport text"));
compare(document.querySelectorAll(".viewport .box, .viewport .shape text"));
for (const row of document.querySelectorAll(".axis, .statistics, .toolbar")) compare(row.children);
return pairs;
"""


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SystemExit(f"{name} is not installed; on Debian: apt-get install chromium chromium-driver")
    return path


class Browser:
    """One window, which shows one page at a time."""

    def __init__(self, driver: WebDriver) -> None:
        self.driver = driver
        self.address = ""

    def open(self, page: Path, width: int = 1280, scheme: str = "light") -> None:
        self.resize(width, 900)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.address = page.resolve().as_uri()
        self.driver.get(self.address)

    def resize(self, width: int, height: int) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent.trim())"
        return list(self.run(script, selector))

    def is_in_sight(self, selector: str) -> bool:
        """Whether the middle of the element is what a click there would reach."""
        script = """
        const element = document.querySelector(arguments[0]);
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        """
        return bool(self.run(script, selector))

    def console(self) -> list[str]:
        """The messages since the last call."""
        return [entry["message"] for entry in self.log("browser")]

    def requests(self) -> list[str]:
        """The addresses that were asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def log(self, kind: str) -> list[dict[str, Any]]:
        return list(self.driver.execute("getLog", {"type": kind})["value"])

    def check(self) -> None:
        """What holds for every page, whatever has been done with it since it was opened."""
        assert (messages := self.console()) == [], (self.address, messages)
        assert (requests := self.requests()) == [self.address], (self.address, requests)
        assert (overlaps := self.run(OVERLAPS)) == [], (self.address, overlaps)
        assert self.run("return document.documentElement.scrollWidth <= innerWidth"), f"{self.address} is too wide"


@contextmanager
def chromium() -> Iterator[Browser]:
    options = Options()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in FLAGS:
        options.add_argument(flag)
    # Chromium does not start as root with its sandbox.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")

    with WebDriver(options, Service(program("chromedriver"))) as driver:
        browser = Browser(driver)
        driver.get("about:blank")
        browser.requests()
        yield browser
