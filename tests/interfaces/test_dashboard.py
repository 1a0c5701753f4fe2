"""The dashboard in a real browser: Chromium, unless TEST_BROWSER is firefox or firefox-dark."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from screenshot import QUIET

from cortexdb.agents.session import Session
from cortexdb.auditing.correcting import undo_revision
from cortexdb.interfaces.editors.dialects import answer_remote

pytestmark = pytest.mark.slow

BROWSER = os.environ.get("TEST_BROWSER", "chromium")
IS_FIREFOX = BROWSER.startswith("firefox")
# Firefox ESR lets Playwright emulate no media, so there a run has one colour scheme.
IS_LIGHT = {"layout.css.prefers-color-scheme.content-override": int(BROWSER != "firefox-dark")}
PROGRAM = shutil.which("firefox-esr" if IS_FIREFOX else "chromium")
SCRIPT = "<script>window.ran = true</script>"
IMAGE = "<img src=x onerror='window.ran = true'>"
TOKENS = """
[owner]
token = "owner-secret"

[guest]
token = "guest-secret"
read_only = true
namespaces = ["shop"]
"""
# Around the `location` of docs/daemon.md. All that nginx writes is kept in one folder.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        {location}
    }}
}}
"""
# Holds every request until `opacityOnArrival` is called.
SLOW_NETWORK = """() => {
    const [gate, realFetch] = [Promise.withResolvers(), fetch];
    const main = document.querySelector("main");
    window.fetch = (...given) => gate.promise.then(() => realFetch(...given));
    window.opacityOnArrival = () => new Promise((tell) => {
        const read = () => tell(getComputedStyle(main).opacity);
        new MutationObserver(read).observe(main, { attributeFilter: ["aria-busy"] });
        gate.resolve();
    });
}"""

expect.set_options(timeout=30_000)


@pytest.fixture
def cortex(open_cortex, clock):
    """A day behind the daemon, which is on the system's clock, so that nothing has faded."""
    clock.now = datetime.now(UTC) - timedelta(days=1)
    return open_cortex()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    """Not for the session: Playwright's event loop would be in the way of other modules' tests."""
    with ExitStack() as stack:

        @cache
        def launched():
            playwright = stack.enter_context(sync_playwright())
            where = {"executable_path": PROGRAM, "downloads_path": downloads}
            if not IS_FIREFOX:
                return playwright.chromium.launch(args=QUIET, **where)
            own = IS_LIGHT | {
                "browser.download.dir": str(downloads),
                "browser.download.folderList": 2,
            }
            return playwright.firefox.launch(channel="moz-firefox", firefox_user_prefs=own, **where)

        yield launched


@pytest.fixture
def visit(need, browser, daemon):
    """Open the dashboard. Afterwards it must have logged no error and called no other origin."""
    need(PROGRAM, "a browser")
    errors, strays = [], []

    def open_(*words, at="", refusals=(), url=None):
        url = url or str(daemon(*words).base_url.join("/"))

        def log(message):
            # Chromium logs every refused request, even one that the page handles.
            is_meant = any(f"status of {status} " in message.text for status in refusals)
            if message.type == "error" and not is_meant:
                errors.append(message.text)

        page = context.new_page()
        page.on("console", log)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda sent: url in sent.url or strays.append(sent.url))
        page.goto(url + at)
        return page

    with browser().new_context(ignore_https_errors=True) as context:
        yield open_
    assert (errors, strays) == ([], [])


def settle(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).press("Enter")


def submit(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def shows(page, heading):
    expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    settle(page)


def tells(page, notice):
    expect(page.locator("#notice span")).to_have_text(notice)


def row(page, text):
    return page.locator(".row", has_text=text).first


def tab_to(page, name):
    """With the keyboard alone."""
    for _ in range(60):
        if page.evaluate("document.activeElement.textContent") == name:
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    return pytest.fail(f"The keyboard does not reach {name}.")


def texts(cortex, **where):
    return [memory.text for memory in cortex.memories(**where)]


def add_rivals(cortex, clock, *sentences):
    stored = []
    for sentence in sentences:
        clock.advance(minutes=1)
        stored.append(cortex.remember(sentence))
    assert stored[-1].conflicts
    return stored


def add_a_session(cortex):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "one"}
    prompt["prompt"] = "I always use pnpm for my projects. Please fix the flaky cart test."
    answer_remote(Session(cortex, "default"), prompt, True)


def test_a_new_user_follows_the_hint_and_then_works_by_keyboard(cortex, visit, path):
    page = visit("-n", "fresh")
    shows(page, "No memories yet")
    expect(page.get_by_role("option")).to_have_text(["fresh"])
    expect(page.locator("footer")).to_contain_text(str(path))
    *start, namespace, hinted = shlex.split(page.locator(".empty code").inner_text())
    assert start == ["cortexdb", "--db", str(path), "remember", "-n"]
    cortex.remember(hinted, namespace=namespace)
    cortex.namespace = "fresh"
    expect(page.get_by_role("region", name="About you").locator(".text")).to_have_text([hinted])

    tab_to(page, "Add a memory")
    page.keyboard.type("Lunch is at noon.")
    tab_to(page, "Add")
    tells(page, "Added.")
    expect(page.get_by_role("button", name="Add a memory")).to_be_focused()
    tab_to(page, "Lunch is at noon.")
    shows(page, "Memory #2")
    tab_to(page, "Correct")
    page.keyboard.press("Control+a")
    page.keyboard.type("Lunch is at one.")
    page.keyboard.press("Control+Enter")
    shows(page, "Memory #3")
    expect(page.locator(".timeline .text")).to_have_text(["Lunch is at noon.", "Lunch is at one."])
    tells(page, "Corrected.")
    page.keyboard.press("Control+z")
    shows(page, "Memory #2")
    assert texts(cortex) == ["Lunch is at noon.", hinted]

    tab_to(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()
    tab_to(page, "Erase")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert texts(cortex, pinned=True) == ["Lunch is at noon."]


def test_each_line_of_the_home_page_is_corrected_pinned_forgotten_or_erased(cortex, clock, visit):
    add_a_session(cortex)
    first = cortex.remember("Lunch is at noon.")
    clock.advance(minutes=1)
    cortex.protect(cortex.revise(first.id, "Lunch is at one.").id)
    page = visit(refusals=[422])
    expect(page.get_by_text("captured by a hook")).to_have_count(1)

    press(row(page.get_by_role("region", name="About you"), "pnpm"), "Pin")
    expect(page.get_by_role("region", name="Pinned rules")).to_contain_text("pnpm")
    press(page, "Undo")
    tells(page, "Undone.")
    assert texts(cortex, pinned=True) == []

    handoff = page.get_by_role("region", name="Where the last session stopped")
    press(handoff, "Correct")
    page.get_by_label("Last request").fill("Mend the cart.")
    press(page, "Save")
    expect(handoff).to_contain_text("Mend the cart.")
    press(handoff, "Erase")
    press(page.get_by_role("dialog"), "Erase")
    expect(handoff).to_contain_text("No hook has recorded")

    press(row(page, "Lunch"), "Correct")
    page.get_by_label("What is true?").fill(" ")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("blank")
    press(page, "Cancel")
    press(row(page, "Lunch"), "Forget")
    expect(page.get_by_role("dialog")).to_contain_text("It is protected.")
    press(page.get_by_role("dialog"), "Forget")
    tells(page, "Forgotten.")
    press(page, "Undo")
    follow(page, "Lunch is at one.")
    press(page, "Go back to this")
    expect(page.locator(".whole")).to_have_text("Lunch is at noon.")
    press(page, "Erase")
    expect(page.get_by_label("Also erase 2 other versions")).to_be_checked()
    press(page.get_by_role("dialog"), "Erase")
    tells(page, "Erased 3 memories.")
    assert cortex.sql("SELECT id FROM node WHERE text LIKE 'Lunch%'") == []


def test_an_undone_correction_can_be_restored_undone_again_and_erased(cortex, visit):
    old = cortex.remember("Lunch is at noon.", namespace="api")
    new = cortex.revise(old.id, "Lunch is at one.", namespace="api")
    undo_revision(Session(cortex, "api"), new.id)
    page = visit("-n", "api", at=f"ui/#/memory?id={new.id}")
    press(page, "Restore")
    tells(page, "Restored.")
    press(page, "Undo")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert [memory.id for memory in cortex.memories(namespace="api")] == [old.id]
    page.goto(page.url.replace(f"id={new.id}", f"id={old.id}"))
    expect(page.locator(".whole")).to_have_text(old.text)
    press(page, "Erase")
    expect(page.get_by_label("Also erase 1 other version")).to_be_checked()
    press(page.get_by_role("dialog"), "Erase")
    tells(page, "Erased 2 memories.")


def test_browsing_keeps_its_place_and_acts_on_several(cortex, visit):
    parcels = [{"text": f"Parcel{number}", "tags": ["post"]} for number in range(25)]
    cortex.remember_many([*parcels, "Ann lives in Lisbon."], namespace="api")
    cortex.remember("Another namespace's fact.")
    page = visit(refusals=[404, 422])
    page.get_by_label("Namespace").select_option("api")
    follow(page, "Browse all")
    shows(page, "26 memories")
    follow(page, "post")
    shows(page, "25 memories")

    link = page.get_by_role("link", name="Parcel6", exact=True)
    link.focus()
    assert (scrolled := page.evaluate("scrollY")) > 0
    link.press("Enter")
    shows(page, "Memory #7")
    page.reload()
    shows(page, "Memory #7")
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scrolled
    page.reload()
    expect(link).to_be_focused()
    follow(page, "Next →")
    expect(page.locator(".row")).to_have_count(5)
    pasted = page.context.new_page()
    pasted.goto(page.url)
    expect(pasted.locator(".row")).to_have_count(5)
    pasted.close()

    page.get_by_label("Select all").check()
    page.get_by_label("Select: Parcel0").uncheck()
    press(page.get_by_role("group", name="Selection"), "Forget")
    tells(page, "Forgotten: 4 memories.")
    assert cortex.count(namespace="api") == 22
    press(page, "Undo")
    shows(page, "25 memories")
    page.get_by_label("Select: Parcel0").check()
    press(page, "Tag")
    submit(page, "Tags to add, with commas between", "lost")
    tells(page, "Tagged.")
    assert texts(cortex, tags=["post", "lost"], namespace="api") == ["Parcel0"]

    page.get_by_label("From").fill("2030-01-02")
    submit(page, "Until", "2030-01-01")
    shows(page, "That cannot be searched")
    follow(page, "Clear")
    shows(page, "26 memories")
    submit(page, "Search memories", "xyzzy")
    shows(page, "No good match")
    submit(page, "Search memories", "Where does Ann live?")
    shows(page, "1 good match")
    expect(page.locator(".good .text")).to_have_text(["Ann lives in Lisbon."])
    expect(page.locator(".good summary")).to_contain_text(re.compile("shares words", re.I))
    scores = page.locator(".score b").all_inner_texts()
    follow(page, "Next →")
    shows(page, "No more good matches")
    scores = [
        float(x.replace("−", "-")) for x in scores + page.locator(".score b").all_inner_texts()
    ]
    assert len(scores) == 20 and scores == sorted(scores, reverse=True)
    assert cortex.stats().accesses == 0
    page.goto(page.url.replace("search?", "memory?id=seven&"))
    expect(page.get_by_role("alert")).to_have_text("This address names no memory.")


def test_rivals_take_one_choice_which_a_double_click_makes_once(cortex, clock, visit):
    add_rivals(cortex, clock, "Ann works at Acme.", "Ann works at Globex.")
    ports = [f"The mail relay listens on port {number}." for number in (25, 587, 465)]
    add_rivals(cortex, clock, *ports)
    page = visit(at="ui/#/conflicts")
    expect(page.locator(".conflict")).to_have_count(2)
    expect(page.locator(".conflict").first.locator(".text")).to_have_text(ports)

    with cortex._db.writing():  # The choice has to wait, so the page must show that it is working.
        page.get_by_role("button", name="Keep this").first.dblclick()
        expect(page.locator("button[aria-busy]")).to_have_count(1)
    tells(page, "Kept that one.")
    # A second click that comes when the next card has moved under the pointer.
    page.get_by_role("button", name="Keep this").first.dispatch_event("click", {"detail": 2})
    settle(page)
    assert texts(cortex) == [ports[0], "Ann works at Globex.", "Ann works at Acme."]

    follow(page, "Settled")
    follow(page, ports[2])
    shows(page, "Its rivals")
    expect(page.locator(".side", has=page.locator(".good")).locator(".text")).to_have_text(
        ports[:1]
    )
    expect(page.locator(".timeline .text")).to_have_text(ports)
    expect(page.locator(".claims")).to_contain_text("465")
    press(page, "Undo this choice")
    tells(page, "It is open again.")
    press(page, "Keep all 3")
    tells(page, "Kept all 3.")
    expect(page.get_by_role("img", name="Activation is")).to_be_visible()
    expect(page.locator(".key.threshold")).to_have_text("dormant below −2.0")
    assert [each.outdated_by for each in cortex.memories(limit=3)] == [None] * 3


def test_every_relation_and_its_memories_can_be_reached(cortex, visit):
    cortex.remember("Ann works at Acme.")
    for number in range(55):
        cortex.graph.relate("Gateway", "routes_to", f"Service {number}")
    page = visit(at="ui/#/graph")
    label = page.locator(".edge text", has_text="works at")
    label.click()
    expect(page.locator(".row .text")).to_have_text(["Ann works at Acme."])
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    tells(page, "Removed.")
    assert cortex.graph.neighbours("Ann") == []

    follow(page, "Graph")
    submit(page, "Find an entity", "TEW")
    shows(page, "Entities")
    follow(page, "Gateway")
    reached = set()
    for first, last in ((1, 20), (21, 40), (41, 55)):
        shows(page, f"Relations {first} to {last} of 55")
        reached.update(page.locator(".relations a", has_text="Service").all_inner_texts())
        if last < 55:
            follow(page, "Next →")
    assert len(reached) == 55
    page.locator(".graph").get_by_label("Service 0", exact=True).press("Enter")
    shows(page, "Service 0")
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    shows(page, "Entity graph")
    assert len(cortex.graph.neighbours("Gateway", limit=100)) == 54


def test_the_command_opens_its_own_namespace_in_a_running_daemon(daemon, cli):
    daemon()
    assert cli("ui", "--no-browser", "-n", "a b").stdout.endswith("/ui/#/home?ns=a+b\n")


def test_the_hooks_box_shows_the_exact_text_and_why(cortex, visit):
    cortex.remember_many(["Staging runs in Frankfurt.", "The office printer jams."])
    page = visit(at="ui/#/hook")
    submit(page, "Prompt", prompt := "Where does staging run?")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "cortexdb_trial": True}
    said = answer_remote(Session(cortex, "default"), event, False)["hookSpecificOutput"]
    assert page.locator("pre").text_content() == said["additionalContext"]
    expect(row(page, "Frankfurt")).to_contain_text(re.compile(r"Judged \d+% likely to help"))
    page.get_by_text("What it weighed and left out").press("Enter")
    expect(row(page, "printer")).to_contain_text("and it takes 50%")
    submit(page, "Prompt", "Write a haiku about rain")
    shows(page, "It would add nothing")
    follow(page, "At the start")
    expect(row(page, "printer")).to_contain_text("Recent notes")
    assert cortex.stats().accesses == 0


def test_a_token_signs_in_and_out_and_a_reader_is_offered_no_write(cortex, visit, tmp_path):
    cortex.remember("The alarm code is private.")
    memory = cortex.remember("Refunds take five days.", namespace="shop")
    (tmp_path / "tokens.toml").write_text(TOKENS)
    page = visit("--tokens", tmp_path / "tokens.toml", refusals=[401, 403])

    expect(page.get_by_label("Token")).to_be_focused()
    submit(page, "Token", "wrong")
    expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
    submit(page, "Token", "guest-secret")
    expect(page.get_by_role("option")).to_have_text(["shop"])
    expect(page.get_by_role("banner")).to_contain_text("Read-only")
    expect(page.locator("body")).not_to_contain_text(re.compile("Networks|memory.db"))
    for link, heading, buttons in (
        (memory.text, "Memory #2", []),
        ("Home", "About you", []),
        ("Memories", "1 memory", ["Search"]),
        ("Import & export", "Export", ["Download JSON", "Download Markdown"]),
    ):
        follow(page, link)
        shows(page, heading)
        expect(page.get_by_role("main").get_by_role("button")).to_have_text(buttons)
    page.goto(page.url.replace("transfer?ns=shop", "home?ns=default"))
    expect(page.get_by_role("alert")).to_contain_text("does not reach")

    # The reference starts with the dashboard's token, and a slip there does not sign one out.
    page.goto(page.url.partition("ui/")[0] + "docs")
    call = page.locator("section", has=page.get_by_role("heading", name="POST /api/recall"))
    call.get_by_text("Try it").click()
    call.get_by_label("Body").fill('{"query": "refunds"}')
    press(call, "Send")
    expect(call.locator("output")).to_contain_text(memory.text)
    page.locator("#token").fill("slip")
    press(call, "Send")
    expect(call.locator("output")).to_contain_text("401")
    page.go_back()
    follow(page, "Go to what it reaches")
    shows(page, "About you")

    press(page, "Sign out")
    shows(page, "This daemon needs a token")
    assert "secret" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    submit(page, "Token", "owner-secret")
    follow(page, "Networks")
    expect(page.locator(".networks > li")).to_have_count(len(cortex.networks()))


@pytest.fixture
def behind_nginx(need, daemon, tmp_path):
    """The address of a TLS proxy, in front of a daemon that wants a token."""
    nginx = need(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem"
    subprocess.run([*certify.split(), "-out", "cert.pem"], cwd=tmp_path, check=True)
    upstream = str(daemon("--token", "secret").base_url).rstrip("/")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    manual = (Path(__file__).parents[2] / "docs" / "daemon.md").read_text("utf-8")
    [location] = re.findall("```nginx\n(.*?)```", manual, re.DOTALL)
    location = location.replace("http://127.0.0.1:3737", upstream)
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, location=location))
    with subprocess.Popen([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as proxy:
        while not (tmp_path / "nginx.pid").exists():  # It is written once nginx listens.
            assert proxy.poll() is None
            time.sleep(0.05)
        yield f"https://127.0.0.1:{port}/"
        proxy.terminate()


def downloaded(page, folder):
    """From the folder, as Playwright does not hear when Firefox saves a blob."""
    for _ in range(300):
        for file in folder.iterdir():
            with suppress(OSError, ValueError):  # It is still being written.
                return json.loads(file.read_bytes())
        page.wait_for_timeout(100)
    return pytest.fail("Nothing was downloaded.")


def test_a_file_goes_in_and_out_through_a_tls_proxy(
    cortex, behind_nginx, visit, downloads, tmp_path
):
    # It is larger than nginx takes in one request.
    lines = [json.dumps({"text": f"Parcel{number}"}) + " " * 500_000 for number in range(3)]
    (file := tmp_path / "parcels.jsonl").write_text("\n".join([*lines, "{broken"]))
    page = visit(url=behind_nginx, at="ui", refusals=[401])
    submit(page, "Token", "secret")
    follow(page, "Import & export")
    page.get_by_label("File", exact=True).set_input_files(file)
    with cortex._db.writing():  # The import has to wait, and a reload finds it still at work.
        press(page, "Import")
        expect(page.get_by_role("progressbar", name="Importing parcels.jsonl")).to_be_visible()
        page.reload()
        expect(page.get_by_role("progressbar", name="Importing parcels.jsonl")).to_be_visible()
    expect(page.get_by_text("parcels.jsonl added 3 memories.")).to_be_visible()
    expect(page.locator("details")).to_contain_text(re.compile("1 problem.*line 4"))

    press(page, "Download JSON")
    exported = downloaded(page, downloads)
    assert {node["text"] for node in exported["node"]} == {"Parcel0", "Parcel1", "Parcel2"}


def test_a_slow_page_dims_and_is_at_full_contrast_once_it_is_drawn(cortex, visit):
    page = visit()
    shows(page, "What your agent knows")
    page.evaluate(SLOW_NETWORK)
    follow(page, "Conflicts")
    expect(page.get_by_role("main")).to_have_css("opacity", "0.55")
    assert page.evaluate("opacityOnArrival()") == "1"


def test_every_page_passes_axe_shows_markup_as_text_and_fits_a_phone(cortex, clock, visit):
    text = f"{SCRIPT} {IMAGE} {'long' * 40}"
    cortex.remember(text, tags=[IMAGE], speaker=SCRIPT, metadata={IMAGE: SCRIPT}, pinned=True)
    cortex.graph.relate(SCRIPT, IMAGE, IMAGE)
    [older, _] = add_rivals(cortex, clock, "Ann works at Acme.", "Ann works at Globex.")
    add_a_session(cortex)
    page = visit()
    home = page.url.partition("#")[0]
    axe = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
    page.evaluate(axe)
    findings = []

    def examine(name):
        settle(page)
        for scheme, width in (("light", 1200), ("dark", 340)):
            if not IS_FIREFOX:
                page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 740})
            for rule in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]:
                if rule["impact"] in ("serious", "critical"):
                    findings.append((name, scheme, rule["id"], rule["nodes"][0]["html"]))
            if not page.evaluate("document.documentElement.scrollWidth <= innerWidth"):
                findings.append((name, width, "it is too wide"))
        expect(page.locator("main script, main img")).to_have_count(0)

    for address, shown in {
        "home": text,
        "search?q=Where+does+Ann+work": "Weak matches",
        "memory?id=1": text,
        f"memory?id={older.id}": "Its rivals",
        "conflicts": "never erased",
        "graph": IMAGE,
        "graph?q=script": "Entities",
        "graph?entity=Ann&other=Globex": "The memories that say so",
        "hook?start=true": text,
        "transfer": "Import a file",
        "networks": "built-in rule",
        "nowhere": "There is no such page.",
        "search": "4 memories",
    }.items():
        page.goto(f"{home}#/{address}")
        expect(page.get_by_role("main")).to_contain_text(shown)
        page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
        examine(address)
    press(row(page, "Globex"), "Pin")
    tells(page, "Pinned.")
    page.get_by_label("Select all").check()
    examine("a notice and a selection")
    press(row(page, "longlong"), "Erase")
    expect(page.get_by_role("dialog")).to_contain_text(text)
    examine("the question before erasing")
    press(page, "Cancel")
    press(page, "Add a memory")
    examine("the form for adding")
    is_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark == (BROWSER != "firefox")
    assert (findings, page.evaluate("window.ran")) == ([], None)
