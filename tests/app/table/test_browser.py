"""The table in Chromium, used as people use it."""

import json
import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from kachuful_app.table import Pace
from kachuful_env.matches import load_records
from playing import LARGEST
from tabling import PATIENCE, assert_no_hidden_card

TV, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 720}
TURN = ".mine[data-turn]"


class Screen:
    """A device of its own, with all that its socket has been sent."""

    def __init__(self, browser, url, size):
        self.page = browser.new_page(viewport=size, reduced_motion="reduce")
        self.messages, self.errors, self.requests = [], [], []
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._receive))
        self.page.goto(url)

    def _receive(self, frame):
        self.messages.append(json.loads(frame))

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def option(self, group):
        return self.page.get_by_role("group", name=group, exact=True)

    def pick(self, group, name):
        """Press a button in the lobby, and wait for the server to take it."""
        before = self(".settings").inner_html()
        self.option(group).get_by_role("button", name=name).click()
        expect(self(".settings")).not_to_have_js_property("innerHTML", before)

    def list_hands(self, sizes):
        self.pick("Hand sizes", "My own")
        self.page.get_by_label("In order").fill(sizes)
        self.page.keyboard.press("Enter")
        expect(self.option("Hand sizes")).to_contain_text(f": {sizes}.")

    def join(self, name, code=None):
        if code:
            self.page.get_by_label("Room code").fill(code)
        self.page.get_by_label("Your name").fill(name)
        self.button("Join").dblclick()
        expect(self(".guests")).to_contain_text(name)

    def move(self):
        """Double-tap the first bid or card that is offered."""
        step = self(TURN).get_attribute("data-step")
        self(f"{TURN} :is(.bids, .cards) button:enabled").first.evaluate(
            "button => { button.click(); button.click(); }"
        )
        expect(self(f'.mine[data-step="{step}"]')).to_have_count(0)

    def cards(self):
        expect(self(".cards .card").first).to_be_visible()
        return self(".cards .card").evaluate_all("cards => cards.map(card => card.dataset.card)")

    def overflow(self):
        """By how many pixels the page is wider and taller than the screen."""
        return self("html").evaluate(
            "page => [page.scrollWidth - innerWidth, page.scrollHeight - innerHeight]"
        )


@pytest.fixture
def device(browser):
    screens = []

    def opened(url, size=PHONE):
        screens.append(Screen(browser, url, size))
        return screens[-1]

    yield opened
    for screen in screens:
        screen.page.context.close()
        assert screen.errors == []
        assert all(url.startswith("http://127.0.0.1:") for url in screen.requests)


class Command:
    """`kachuful table` in a process of its own."""

    def __init__(self, folder):
        self.folder, self.port = folder, "0"
        self.start()

    def start(self):
        options = ["--port", self.port, "--rooms", self.folder, "--pause", "0.02"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "kachuful_app", "table", *options],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.address = re.search(r"http://[\d.:]+", self.process.stdout.readline())[0]
        self.port = self.address.rpartition(":")[2]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def command(tmp_path):
    running = Command(tmp_path)
    yield running
    running.kill()


def turns(phones):
    """Yield the phone that is to move, until the match is over."""
    deadline = time.monotonic() + 4 * PATIENCE
    while not phones[0](".result").count():
        assert time.monotonic() < deadline, "the match is stuck"
        yield from (phone for phone in phones if phone(TURN).count())
        phones[0].page.wait_for_timeout(10)


def seated(device, table, host, name="Ana", size=PHONE):
    phone = device(f"{table.address}/?room={host.code}", size)
    phone.join(name)
    return phone


def test_a_host_and_two_phones_finish_a_match_through_a_reload_and_a_crash(device, command):
    tv = device(command.address, TV)
    tv.button("Host").click()
    code = tv(".code").inner_text()
    tv.page.wait_for_function("() => document.querySelector('.invitation img').naturalWidth > 0")
    ana, bo = device(command.address), device(f"{command.address}/?room={code}")
    ana.join("Ana", code.lower())
    bo.join("<img src=x> बो")
    tv.list_hands("3, 2")
    tv.button("Start").click()

    reloaded = restarted = False
    for phone in turns([ana, bo]):
        if not reloaded and phone(".trick .card").count():
            held, trick = phone.cards(), phone(".trick").inner_text()
            phone.page.reload()
            assert (phone.cards(), phone(".trick").inner_text()) == (held, trick)
            reloaded = True
        elif reloaded and not restarted and phone(".trick").count():
            held = phone.cards()
            command.kill()
            expect(tv("#offline")).to_be_visible()
            command.start()
            for screen in (tv, ana, bo):
                expect(screen("#offline")).to_be_hidden()
            expect(tv(".away")).to_have_count(0)
            assert phone.cards() == held
            restarted = True
        phone.move()
    assert reloaded
    assert restarted

    path = command.folder / f"{code}-1.jsonl"
    match = next(load_records(path)).match
    expect(tv(".result .total")).to_have_text([str(n) for n in sorted(match.scores, reverse=True)])
    made = sum(b == t for hand in match.sheet for b, t in zip(hand.bids, hand.taken, strict=True))
    assert (tv("td.made").count(), tv("td.missed").count()) == (made, 8 - made)
    expect(tv(".sheet")).to_contain_text("<img src=x> बो")
    assert tv("img").count() == 0
    for screen, seat in ((tv, None), (ana, 0), (bo, 1)):
        assert_no_hidden_card(screen.messages, match, seat)
    replay = [sys.executable, "-m", "kachuful_app", "replay", path]
    assert "Ana" in subprocess.check_output(replay, stdin=subprocess.DEVNULL, text=True)

    tv.page.reload()
    tv.button("Play again").click()
    assert len(ana.cards()) == 3


def test_one_person_plays_a_match_alone_with_hints(device, table):
    solo = device(table.address, TV)
    solo.button("Play alone").click()
    solo.list_hands("2")
    solo.button("Start").click()
    for _ in range(3):
        solo.button("Hint").click()
        expect(solo(".advice")).to_contain_text("The champion would")
        assert solo.overflow() == [0, 0]
        solo("[data-hint]").click()
        expect(solo("[data-hint]")).to_have_count(0)
    expect(solo.button("Play again")).to_be_visible()


def test_the_lobby_sets_every_rule(device, table):
    tv = device(table.address, TV)
    tv.button("Host").click()
    for group, name in [
        ("Seats", "More"),
        ("Bots", "Champion"),
        ("Preset", "Traditional"),
        ("Hand sizes", "Up and down"),
        ("Largest hand", "Fewer"),
        ("A made bid is worth", "10 + bid"),
        ("Trumps", "Turn up a card"),
        ("From hands of", "More"),
        ("Screw the dealer", "Off"),
    ]:
        tv.pick(group, name)
    tv.page.get_by_label("First to").fill("100")
    tv.page.keyboard.press("Enter")
    expect(tv.option("Hand sizes")).to_contain_text("until someone has 100")
    tv.button("Deck").click()
    tv.pick("Extra suits", "Moons")
    tv.pick("Decks", "More")
    tv.button("A").click()
    tv.pick("Rank order", "Weaker")
    tv.pick("Highest number", "More")
    for button in ("More", "More", "Fewer"):
        tv.pick("Lowest number", button)
    expect(tv.option("In all")).to_contain_text("130 cards")
    assert tv.messages[-1]["level"] == "champion"
    assert tv.messages[-1]["rules"] == {
        "preset": "traditional",
        "players": 5,
        "schedule": "up_down",
        "max_hand": 9,
        "scoring": "ten_plus_bid",
        "hook": False,
        "hook_from": 2,
        "trumps": "turn_up",
        "extra_suits": ["moons"],
        "lowest_number": 3,
        "highest_number": 11,
        "decks": 2,
        "rank_order": [*map(str, range(3, 12)), "J", "Q", "A", "K"],
        "target_score": 100,
    }
    assert len(set(tv(".option path").evaluate_all("all => all.map(p => p.outerHTML)"))) == 8
    tv.button("How to play").click()
    expect(tv("dialog")).to_contain_text("scores 10, 11, 12, 13")


def test_the_lobby_takes_formulas_and_explains_house_rules(device, table):
    tv = device(table.address, TV)
    tv.button("Host").click()
    tv.pick("A made bid is worth", "Formulas")
    tv.pick("Trumps", "Turn up, or none")
    tv.pick("From hands of", "More")
    tv.page.get_by_label("If made").fill("10 + bids")
    tv.page.keyboard.press("Enter")
    expect(tv("body")).to_contain_text('column 6: "bids" is unknown')
    tv.page.get_by_label("If made").fill("size + bid^2")
    tv.page.keyboard.press("Enter")
    expect(tv.option("A made bid is worth")).to_contain_text("scores 7, 8, 11, 16")
    assert tv.messages[-1]["rules"]["trumps"] == "turn_up_or_none"
    tv.button("How to play").click()
    expect(tv("dialog")).to_contain_text("A miss scores -5 * off")
    expect(tv("dialog")).to_contain_text("with 2 cards or more can't make the bids add up")


def test_the_dealer_is_told_why_a_bid_is_barred_and_can_change_a_bid(device, table):
    host = table.visit("host")
    phones = [seated(device, table, host, name) for name in ("Ana", "Bo")]
    host.ask("rules", rules={"players": 2, "schedule": [3]})
    host.ask("start")
    first, dealer = phones if host.board["dealer"] else phones[::-1]
    first.button("Bid 0").click()
    expect(dealer.button("Bid 3")).to_be_disabled()
    first.button("Bid 1").click()
    expect(dealer(".barred")).to_contain_text("can't bid 2: the others bid 1")
    expect(dealer.button("Bid 2")).to_be_disabled()
    dealer.button("Bid 3").click()
    expect(dealer(".advice")).to_contain_text("until the first card is played")
    expect(first(".bids")).to_have_count(0)


def test_the_largest_game_fits_a_tv_and_a_small_phone(device, open_table):
    table = open_table(pace=Pace(0.01))
    tv = device(table.address, TV)
    tv.button("Host").click()
    code = tv(".code").inner_text()
    host = table.visit("resume", code=code, token=tv.messages[0]["token"])
    phone = seated(device, table, host, "W" * 24)
    host.ask("rules", rules=LARGEST)
    host.ask("start")
    for _ in ("bid", "card"):
        expect(phone(TURN)).to_be_visible()
        assert len(phone.cards()) == 26
        last = phone(".cards .card").last.bounding_box()
        assert last["width"] >= 40
        assert last["y"] + last["height"] <= PHONE["height"]
        assert phone.overflow()[0] == 0
        assert tv.overflow() == [0, 0]
        phone.move()
    expect(tv(".plate")).to_have_count(16)

    phone.page.close()
    tv.button("Let a bot play").click()
    host.until(lambda screen: screen["seats"][0]["bot"])
