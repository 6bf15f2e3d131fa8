"""The editor, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import KEY

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIRST, SECOND = "Why the hell is this still broken?", "Your damn driver left it in the rain."

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "install Chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser, server):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, errors, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(server.url)
        page.wait_for_selector("#graph label")
        yield page
    assert errors == []
    assert all(url.startswith(server.url) for url in urls)


def write(page, text):
    page.fill("#message", text)
    settle(page)


def settle(page):
    expect(page.locator("#suggestion")).to_have_attribute("aria-busy", "false")


def copied(page):
    page.press("#copy", "Enter")
    expect(page.locator("#done")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_marks_fall_on_their_words_after_emoji_and_markup_stays_text(page, tone):
    text = f'👩‍👩‍👧 🎉🎉 I love it! <img src=x onerror="alert(1)"> {FIRST}'
    write(page, text)
    detection = tone.detect(text)
    expect(page.locator("#sentences b")).to_have_text([s.emotion for s in detection.sentences])
    marked = page.locator("#marks mark").all_text_contents()
    assert "hell" in "".join(marked)
    assert "".join(marked).replace(" ", "") == "".join(s.text for s in detection.spans).replace(
        " ", ""
    )
    assert page.text_content("#marks") == text + "\n"
    assert copied(page) == tone.soften(text).text
    assert page.locator("main img").count() == 0


def test_reject_accept_replace_and_undo_by_keyboard(page, tone):
    text = f"{FIRST}\n{SECOND}"
    calm = tone.soften(text).text
    write(page, text)
    reject = page.get_by_role("button", name=f"Reject the change to: {SECOND}")
    reject.press("Enter")
    expect(reject).to_be_focused()
    assert copied(page) == f"{calm.splitlines()[0]}\n{SECOND}"
    page.get_by_role("button", name=f"Accept the change to: {SECOND}").press("Space")
    page.press("#use", "Enter")
    expect(page.locator("#message")).to_have_value(calm)
    page.press("#undo", "Enter")
    expect(page.locator("#message")).to_have_value(text)
    page.press("#undo", "Enter")
    expect(reject).to_have_attribute("aria-pressed", "true")


def test_alternatives_and_scores(page, tone):
    other = tone.soften(FIRST, n=3).alternatives[0]
    write(page, FIRST)
    page.press("#wording-0", "ArrowDown")
    assert copied(page) == other.text
    expect(page.locator("#scores progress").nth(1)).to_have_js_property(
        "value", other.scores.similarity
    )


def test_the_slider_walks_the_ladder_and_the_graph_picks_a_target(page, tone):
    steps = tone.ladder(FIRST, n=3)
    write(page, FIRST)
    page.press("#slider", "Home")
    assert copied(page) == FIRST
    for step in steps:
        page.press("#slider", "ArrowRight")
        settle(page)
        expect(page.get_by_role("radio", name=step.target_emotion).first).to_be_checked()
        expect(page.locator("#verdict")).to_contain_text(step.reason or step.target_emotion)
        assert step.text is None or copied(page) == step.text
    with page.expect_response("**/v1/rewrite") as reply:
        page.check("#graph [value=sadness]")
    result = reply.value.json()
    assert result["target_emotion"] == "sadness"
    expect(page.locator("#verdict")).to_contain_text(result["reason"] or "towards sadness")


def test_a_refusal_says_why_and_offers_nothing(page):
    write(page, "Close my damn ticket again and I will find you and break your legs.")
    expect(page.locator("#verdict")).to_contain_text("may hold a threat")
    expect(page.locator("#copy")).to_be_disabled()


def test_a_late_reply_never_overwrites_newer_typing(page):
    # Holds back the replies about the first text, and ignores the page's attempt to cancel them.
    page.evaluate(
        """(first) => {
            const real = fetch;
            window.held = [];
            window.fetch = async (url, options) => {
                const answer = await (await real(url, { ...options, signal: null })).json();
                if (answer.source === first) await new Promise((go) => held.push(go));
                return { ok: true, json: async () => answer };
            };
        }""",
        FIRST,
    )
    page.fill("#message", FIRST)
    page.wait_for_function("() => held.length === 2")
    write(page, "Thanks so much!")
    expect(page.locator("#mood")).to_contain_text("gratitude")
    page.evaluate("() => { held.forEach((go) => go()); return new Promise(setTimeout); }")
    assert "gratitude" in page.text_content("#mood")
    assert copied(page) == page.input_value("#message") == "Thanks so much!"


def test_a_busy_server_is_asked_again(page):
    busy = {"status": 503, "headers": {"Retry-After": "1"}}
    page.route("**/v1/soften", lambda route: route.fulfill(**busy), times=1)
    write(page, FIRST)
    expect(page.locator("#verdict")).to_contain_text("Rewritten")


def test_it_fits_a_phone_and_follows_the_dark_setting(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    write(page, f"{FIRST} https://example.com/{'a' * 90}\n\n{SECOND}\n")
    assert page.evaluate(background) != light
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    # The text box and the marks under it break their lines alike.
    heights = "[message.scrollHeight, marks.offsetHeight]"
    assert len(set(page.evaluate(heights))) == 1


def test_it_asks_for_the_key(browser, deployed):
    with browser.new_page() as page:
        page.goto(deployed.url)
        page.fill("#message", FIRST)
        page.fill("#key", "wrong")
        page.press("#key", "Enter")
        expect(page.locator("#error")).to_have_text("That key is wrong.")
        page.fill("#key", KEY)
        page.press("#key", "Enter")
        expect(page.locator("#verdict")).to_contain_text("Rewritten")
        expect(page.locator("#unlock")).to_be_hidden()
