"""The pages as Chromium shows them, in the MLflow UI that `splitvote ui` starts."""

import shutil
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from splitvote.links import CLASSIC_VIEW
from splitvote.outcomes import Outcomes
from support.command import command_line, environment
from support.pages import AWKWARD, copy_of, rename_services, score

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 90_000

#: What MLflow's own code logs on any page: it asks for a login and for signed URLs, and does
#: without them and without its Assistant.
MLFLOWS_OWN = ("users/current", "mlflow/assistant", "presigned", "ResizeObserver")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")


@pytest.fixture(scope="module")
def home(week, tmp_path_factory):
    """The week, with services on its first day that are named like markup."""
    home = copy_of(week, tmp_path_factory.mktemp("browser"))
    first = min(Outcomes(home))
    rename_services(home, first, AWKWARD)
    score(home, first)
    return home


@pytest.fixture(scope="module")
def link(home):
    command = command_line("ui", "--home", home.root, "--no-browser")
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as ui:
        try:
            link = ui.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            yield link
        finally:
            ui.send_signal(signal.SIGINT)


@pytest.fixture(scope="module")
def browser():
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=offline)


@pytest.fixture
def page(browser, link):
    """A laptop's window. The test fails if a page logs an error, or asks another host."""
    faults, server = [], link.partition("#")[0]

    def on_console(message):
        said = f"{message.text} {message.location['url']}"
        if message.type == "error" and not any(known in said for known in MLFLOWS_OWN):
            faults.append(said)

    def on_request(request):
        if not request.url.startswith((server, "blob:", "data:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield context.new_page()
    assert not faults


def shown_file(page):
    return page.frame_locator("iframe.mlflow-html-iframe")


def open_description(page, link, run_id):
    page.goto(f"{link.partition('/runs/')[0]}/runs/{run_id}{CLASSIC_VIEW}")
    page.get_by_text("Show more").click()


def test_the_front_page_answers_without_scrolling_and_leads_to_the_report(page, link, home):
    last = Outcomes(home)[max(Outcomes(home))]
    page.goto(link)
    front = shown_file(page)
    expect(front.get_by_role("img", name=f"{last.alert.name}:")).to_be_in_viewport(ratio=1)
    expect(front.get_by_text(last.alert.why.partition(". ")[0])).to_be_in_viewport()
    expect(front.get_by_text("What to do:")).to_be_in_viewport()
    expect(front.get_by_role("img", name="Days without a result: 0")).to_be_visible()
    expect(front.get_by_role("alert")).to_be_hidden()

    page.get_by_text("latest-report.html").click()
    grid = shown_file(page).get_by_role("img", name="MCC and seconds of each cell")
    expect(grid).to_be_visible()
    for cell in last.training.grid:
        expect(grid).to_contain_text(f"{cell.mcc:.2f}")


def test_a_front_page_that_nobody_updates_says_so(page, link):
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=4))
    page.goto(link)
    expect(shown_file(page).get_by_role("alert")).to_contain_text("Out of date")
    expect(shown_file(page).get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_a_days_run_has_its_pictures_its_cells_and_its_model_card(page, link, home):
    last = Outcomes(home)[max(Outcomes(home))]
    open_description(page, link, last.run_id)
    expect(page.get_by_text("What validation found")).to_be_visible()
    pictures = page.locator("img[src*='get-artifact']")
    expect(pictures).to_have_count(4)
    assert all(pictures.evaluate_all("all => Promise.all(all.map(i => i.decode().then(() => 1)))"))

    card = page.get_by_role("link", name="Model card").get_attribute("href")
    page.get_by_role("link", name=" × ").first.click()
    expect(page.get_by_role("link", name="mcc", exact=True)).to_be_visible()

    page.goto(link.partition("#")[0] + card)
    version = last.detection.version
    for part in (f"version {version} · champion", "The gate's verdict", "Its limits"):
        expect(page.get_by_role("heading", name=part)).to_be_visible()
    expect(page.get_by_text(f"models:/splitvote-detector/{version}")).to_be_visible()


def test_services_named_like_markup_show_as_text(page, link, home):
    def check(shown):
        for name in AWKWARD:
            cell = shown.get_by_role("cell", name=name)
            expect(cell).to_have_text(name)
            expect(cell.locator("*")).to_have_count(0)

    open_description(page, link, Outcomes(home)[min(Outcomes(home))].run_id)
    check(page)
    page.goto(page.get_by_role("link", name="Open the whole page").evaluate("link => link.href"))
    check(shown_file(page))


def test_a_visitor_cannot_use_mlflows_assistant(link):
    server = link.partition("/#")[0]
    assert httpx.get(f"{server}/ajax-api/3.0/mlflow/assistant/config").status_code == 403
