"""quarrel report: the page in a real browser, and JUnit XML."""
import contextlib
import xml.etree.ElementTree as xml

import pytest

from browser import Browser
from folders import finding, make_folder

HOSTILE = "</pre></details><script>window.ran = 1</script><img src=x onerror='ran = 1'>\"&amp;]]>"


@pytest.fixture
def folder(quarrel):
    outcomes = [{"name": "interpreter", "output": "\n1\n", "expected": True},
                {"name": HOSTILE, "output": HOSTILE + "\x1b\ufffe", "version": HOSTILE}]
    return make_folder(quarrel, "out", [
        finding(1, kind="crash", rank=0, count=9),
        finding(2, HOSTILE.encode(), title=HOSTILE, count=100, outcomes=outcomes),
        finding(3, b"needle();", count=20),
        finding(4, fixed={"revision": "v2"})], cases=5000, seconds=10.0, features=70)


def test_the_page_sorts_filters_and_keeps_text_as_text(quarrel, folder, tmp_path):
    quarrel("report", "out")
    with contextlib.closing(Browser(tmp_path / "profile")) as browser:
        browser.open((folder / "report.html").as_uri() + "#002abcdef0")

        def each(selector, expression):
            elements = f"[...document.querySelectorAll('{selector}')]"
            return browser.value(f"{elements}.map(e => {expression})")

        def listed():
            return each("details:not([hidden])", "Number(e.id.slice(0, 3))")

        assert browser.value("window.ran") is None
        assert each("img, script", "e.tagName") == ["SCRIPT"]
        assert each("[open] pre", "e.textContent")[:3] == [
            HOSTILE, "\n1", HOSTILE + r"\x1b\xef\xbf\xbe"]
        assert each("samp", "e.textContent") == ["f();", HOSTILE, "needle();", "f();"]
        assert each("#targets", "e.textContent") == ["Targets: " + HOSTILE]
        left, right = each("[open] .sides pre", "e.getBoundingClientRect().toJSON()")
        assert left["right"] < right["left"] and left["bottom"] == right["bottom"]
        assert each("figure text:nth-of-type(5)", "e.textContent") == ["600", "80", "4"]

        assert listed() == [1, 2, 3, 4]
        for order in [2, 3, 1, 4], [4, 1, 3, 2]:
            each("button.count", "e.click()")
            assert listed() == order
        each("#search", "e.focus()")
        browser.call("Input.insertText", text="NEEDLE")
        assert listed() == [3]
        each("#search", "e.value = ''")
        each("#kind", "(e.value = 'crash', e.dispatchEvent(new Event('input', {bubbles: true})))")
        assert listed() == [1]

        assert len(browser.heard("Network.requestWillBeSent")) == 1
        assert not browser.heard("Log.entryAdded") + browser.heard("Runtime.exceptionThrown")


def test_junit_fails_only_on_what_is_new(quarrel, folder, tmp_path):
    (tmp_path / "accepted").write_text("003abcdef0\n")
    quarrel("report", "out", "--junit", "junit.xml", "--ignore", "accepted")
    suite = xml.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert [[part.tag for part in test] for test in suite] == [
        ["system-out"], ["failure"], ["failure"], ["skipped"], []]
    assert suite[2][0].get("message") == HOSTILE and HOSTILE in suite[2][0].text


def test_a_plot_of_nothing_is_left_out(quarrel):
    folder = make_folder(quarrel, "out", [], cases=50, seconds=10.0, targets=["MuJS 1.3.2"])
    quarrel("report", "out")
    page = (folder / "report.html").read_text()
    assert page.count("<figure>") == 1 and "Targets: MuJS 1.3.2" in page
