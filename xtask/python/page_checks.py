"""Drives the pages of `nd view` in Chromium, as a person would. Run it in an empty folder.

Its arguments are the command, the fixtures of a release, the configuration of a ResNet, a folder for screenshots, and
any folders of which every file has to give a page.
"""

import json
import math
import sys
from pathlib import Path

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from page_browser import Browser, chromium
from page_inputs import CLASSES, HOSTILE, inspect, make_all, nd

STATISTICS = ["min", "max", "mean", "std", "nan", "inf", "zeros"]
CHOSEN = ".node.chosen .box"


def page_of(*paths: str | Path, statuses: tuple[int, ...] = (0,)) -> Path:
    page = Path("-".join(Path(path).name for path in paths) + ".html")
    nd("view", *paths, "--output", page, "--force", statuses=statuses)
    return page


def chosen(browser: Browser) -> str:
    return browser.texts(".panel > h3")[0]


def assert_shown(texts: list[str], stats: dict[str, float | None]) -> None:
    """A measure is shown with four digits, and a count exactly."""
    for text, key in zip(texts, STATISTICS, strict=True):
        expected = stats[key]
        if expected is None:
            assert text == "-", (key, text)
        elif key in ("nan", "inf", "zeros"):
            assert text == f"{expected:,}", (key, text, expected)
        else:
            # A mean that cancels out is only as exact as the values are large.
            noise = 1e-14 * max(abs(stats["min"] or 0), abs(stats["max"] or 0))
            assert math.isclose(float(text), expected, rel_tol=5.01e-4, abs_tol=noise), (key, text, expected)


def assert_table_agrees(browser: Browser, path: str | Path) -> None:
    """A model's page lists the tensors of its normalizer too, after its own."""
    cells = browser.texts("#tensors tbody :is(th, td)")
    for index, tensor in enumerate(inspect(path, "--stats")["tensors"]):
        name, dtype, shape, *numbers = cells[10 * index : 10 * (index + 1)]
        assert (name, dtype, json.loads(shape)) == (tensor["name"].strip(), tensor["dtype"], tensor["shape"]), path
        assert_shown(numbers, tensor["stats"])


def check_choosing(browser: Browser) -> None:
    description = inspect("resnet.zip", "--stats")
    browser.open(page_of("resnet.zip"))
    assert browser.texts("#health h2") == ["Healthy"]
    assert len(browser.texts(".node")) == len(description["layers"]) + 1
    assert len(browser.texts(".filters canvas")) == description["layers"][0]["output_shape"][1]
    assert_table_agrees(browser, "resnet.zip")

    position, layer = [(index, layer) for index, layer in enumerate(description["layers"]) if layer["tensors"]][3]
    browser.find(f"#node-{position + 1}").click()
    assert chosen(browser) == layer["name"]
    for index, tensor in enumerate(description["tensors"]):
        if tensor["name"] in layer["tensors"]:
            names = [name.lower() for name in browser.texts(f"#tensor-{index} dt")]
            shown = dict(zip(names, browser.texts(f"#tensor-{index} dd"), strict=True))
            assert_shown([shown[key] for key in STATISTICS], tensor["stats"])
            bins = browser.texts(f"#tensor-{index} .histogram title")
            assert sum(int(text.split(": ")[1].replace(",", "")) for text in bins) == math.prod(tensor["shape"])
            assert browser.find(f"#tensor-{index} .heat-map canvas").is_displayed()

    browser.find(".viewport").send_keys(Keys.ARROW_UP)
    assert chosen(browser) == layer["inputs"][0]
    browser.check()


def check_searching_and_zooming(browser: Browser) -> None:
    last = inspect("resnet.zip")["outputs"][0]
    browser.open(page_of("resnet.zip"))
    ActionChains(browser.driver).send_keys("/", last.upper()).perform()
    browser.run("document.querySelector('.explorer').scrollIntoView()")
    assert chosen(browser) == last and browser.is_in_sight(CHOSEN)

    browser.find(".toolbar input").send_keys("no such layer")
    assert browser.texts(".toolbar output") == ["No match"]

    width = browser.find(CHOSEN).rect["width"]
    browser.find("[data-zoom=in]").click()
    assert browser.find(CHOSEN).rect["width"] > 1.2 * width
    browser.find(".viewport").send_keys("-")
    assert abs(browser.find(CHOSEN).rect["width"] - width) < 2

    top = browser.find(CHOSEN).rect["y"]
    ActionChains(browser.driver).drag_and_drop_by_offset(browser.find(".viewport"), 0, 120).perform()
    assert abs(browser.find(CHOSEN).rect["y"] - top - 120) < 2 and chosen(browser) == last

    browser.find("[data-zoom=fit]").click()
    assert browser.find(".diagram").rect["height"] <= browser.find(".viewport").rect["height"]
    browser.find(".toolbar input").send_keys(Keys.CONTROL, "a", Keys.NULL, "convolution", Keys.ENTER)
    assert browser.texts(".toolbar output") == [f"2 of {len(browser.texts('.node.match'))}"]
    browser.check()


def check_findings(browser: Browser) -> None:
    browser.open(page_of("sick.zip"), width=400)
    assert_table_agrees(browser, "sick.zip")
    places = {
        "non-finite": "1_W 1 value",
        "dead-units": "0_W 1 of 3 units, at index 1",
        "zero-spread": "features_std 1 feature, at index 2",
    }
    for code, place in places.items():
        assert browser.texts(f"[data-code={code}] .links li") == [place]
        browser.find(f"[data-code={code}] a").click()
        assert browser.texts(".tensor:focus h3 .name") == place.split()[:1]
        assert browser.is_in_sight(".tensor:focus .finding")
    browser.check()

    browser.open(page_of("cut.zip", statuses=(1,)))
    assert browser.texts("#health h2") == ["Not valid"] and browser.texts(".node") and browser.texts(".histogram")
    browser.check()


def check_hostile_names(browser: Browser) -> None:
    places = {
        "hostile-layer.zip": ".panel > h3",
        "hostile-word.zip": ".panel > h3",
        "hostile-column.csv": ".columns h4",
        "hostile-class.bin": ".classes th",
    }
    for name, selector in places.items():
        browser.open(page_of(name))
        assert HOSTILE in browser.texts(selector), name
        assert browser.driver.title == f"{name} · nd view"
        assert browser.texts("img") == [] and len(browser.texts("script")) == 2
        browser.check()

    # The policy refuses even a picture that needs no request, and the console shows that.
    browser.run("return Object.assign(new Image(), { src: 'data:,' }).decode().catch(() => null)")
    assert "Content Security Policy" in browser.console()[0]
    browser.requests()


def check_data_sets(browser: Browser) -> None:
    for name, sample in [("rows", ".rows tbody tr"), ("pictures", ".pictures canvas"), ("sequences", ".plot")]:
        browser.open(page_of(f"{name}.bin"))
        assert browser.texts(".classes td:nth-child(3)") == [str(count) for count in CLASSES]
        assert browser.texts(sample) and browser.texts(".columns .histogram") and browser.find("#notice").is_displayed()
        assert bool(browser.texts(".lengths .histogram")) == (name == "sequences")
        assert_table_agrees(browser, f"{name}.bin")
        browser.check()


def check_words(browser: Browser) -> None:
    browser.open(page_of("words.zip"))
    browser.find(".toolbar input").send_keys("word17")
    nearest = json.loads(nd("vectors", "nearest", "words.zip", "word17", "--json"))["neighbors"]
    assert browser.texts(".neighbors th") == [neighbor["word"] for neighbor in nearest]

    browser.find(".neighbors a").click()
    assert chosen(browser) == nearest[0]["word"]
    label = browser.find(".map text.near")
    word = label.text
    label.click()
    assert chosen(browser) == word

    labels = len(browser.texts(".map text"))
    browser.find(".viewport").send_keys("+++")
    assert len(browser.texts(".map text")) > labels
    browser.check()


def check_changes(browser: Browser) -> None:
    last = inspect("resnet.zip")["outputs"][0]
    browser.open(page_of("resnet.zip", "tuned.zip"))
    assert browser.texts("#changes tbody :is(th, td:nth-child(2))") == [f"{last}_W", "20%"]
    assert browser.texts(".node:not(.shade-0) .name") == [last]
    browser.check()

    browser.open(page_of("checkpoints"))
    assert browser.texts(".history tbody tr:first-child td") == ["50%", "50%", "50%", "88%"]
    assert set(browser.texts(".history tbody tr:last-child td")) == {"same"}
    browser.check()


def take_screenshots(browser: Browser, fixtures: Path, folder: Path) -> None:
    """Each kind of page is also checked in each look."""
    kinds = ["resnet.zip", "sick.zip", "rows.bin", "pictures.bin", "sequences.bin", "words.zip", "array.npy"]
    pages = [page_of(path) for path in [*kinds, "normalizer.bin", "checkpoints", f"{fixtures}/samediff/adam.fb"]]
    for page in [*pages, page_of("resnet.zip", "tuned.zip")]:
        for width, scheme in [(1280, "light"), (380, "dark")]:
            browser.open(page, width, scheme)
            browser.check()
            browser.resize(width, browser.run("return document.body.scrollHeight"))
            browser.driver.save_screenshot(folder / f"{page.stem}-{scheme}.png")


def check_every_file(browser: Browser, folder: Path) -> int:
    """The page of a valid file says so, leaves out nothing, and has the numbers of `nd inspect`."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in files:
        browser.open(page_of(path, statuses=(0, 1, 3)))
        health = browser.texts("#health")[0]
        report = json.loads(nd("validate", path, "--json", statuses=(0, 1, 3)))
        if report["valid"]:
            assert health.startswith(("Healthy", "Valid")) and "Not all of it can be shown" not in health, path
            if report["format"] != "configuration":
                assert_table_agrees(browser, path)
        browser.check()
    return len(files)


def main(fixtures: Path, resnet: Path, screenshots: Path, *folders: Path) -> None:
    make_all(fixtures, resnet)
    with chromium() as browser:
        check_choosing(browser)
        check_searching_and_zooming(browser)
        check_findings(browser)
        check_hostile_names(browser)
        check_data_sets(browser)
        check_words(browser)
        check_changes(browser)
        take_screenshots(browser, fixtures, screenshots)
        count = sum(check_every_file(browser, folder) for folder in folders)
    print(f"every kind passed, and {count} more files; the screenshots are in {screenshots}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[2:]))
