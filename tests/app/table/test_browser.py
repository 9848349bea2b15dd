"""The table in a browser, used as people use it."""

import re
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from browsing import PHONE, TURN, TV
from commanding import kachuful
from kachuful_app.table import Pace
from kachuful_env.matches import load_records
from playing import LARGEST
from tabling import PATIENCE, assert_no_hidden_card, dealers_bid, mover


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
    expect(phone(".guests")).to_contain_text(name)
    return phone


def test_a_host_and_two_phones_finish_a_match_through_a_reload_and_a_crash(device, command):
    tv = device(command.address, TV)
    tv.tap("Host")
    code = tv(".code").inner_text()
    tv.page.wait_for_function("() => document.querySelector('.invitation img').naturalWidth > 0")
    ana, bo = device(command.address), device(f"{command.address}/?room={code}")
    ana.join("Ana", code.lower())
    bo.join("<img src=x> बो")
    tv.list_hands("3, 2")
    tv.tap("Start")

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
    assert tv(".sheet img").count() == 0
    for screen, seat in ((tv, None), (ana, 0), (bo, 1)):
        assert_no_hidden_card(screen.messages, match, seat)
    assert "Ana" in kachuful("replay", path)

    tv.page.reload()
    tv.tap("Play again")
    assert len(ana.cards()) == 3


def test_one_person_plays_a_match_alone_with_hints(device, table):
    solo = device(table.address, TV)
    solo.tap("Play alone")
    solo.list_hands("2")
    solo.tap("Start")
    for _ in range(3):
        solo.tap("Hint")
        expect(solo(".advice")).to_contain_text("Master would")
        assert solo.overflow() == [0, 0]
        solo.tap(solo("[data-hint]"))
        expect(solo("[data-hint]")).to_have_count(0)
    expect(solo.button("Play again")).to_be_visible()


def test_the_lobby_sets_every_rule(device, table):
    tv = device(table.address, TV)
    tv.tap("Host")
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
    tv.type_in("First to", "100")
    expect(tv.option("Hand sizes")).to_contain_text("until someone has 100")
    tv.tap("Tricks")
    tv.pick("First lead", "Highest bid")
    tv.pick("If you can't follow", "Must trump")
    tv.tap("Deck")
    tv.pick("Extra suits", "Moons")
    tv.pick("Decks", "More")
    tv.tap("A")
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
        "must_trump": True,
        "first_lead": "highest_bid",
        "suits": 4,
        "extra_suits": ["moons"],
        "lowest_number": 3,
        "highest_number": 11,
        "ranks": None,
        "decks": 2,
        "rank_order": [*map(str, range(3, 12)), "J", "Q", "A", "K"],
        "target_score": 100,
    }
    assert len(set(tv(".option path").evaluate_all("all => all.map(p => p.outerHTML)"))) == 8
    tv.tap("How to play")
    expect(tv("dialog")).to_contain_text("scores 10, 11, 12, 13")
    expect(tv("dialog")).to_contain_text("The highest bidder leads first")
    expect(tv("dialog")).to_contain_text("you must play a trump if you have one")


def test_the_lobby_makes_a_small_deck_and_drops_what_no_longer_fits(device, table):
    tv = device(table.address, TV)
    tv.tap("Host")
    expect(tv.option("Hints")).to_be_in_viewport(ratio=1)
    tv.pick("Trumps", "My own order")
    tv.tap("Deck")
    tv.pick("Extra suits", "Moons")
    tv.pick("Suits", "Fewer")
    tv.pick("Ranks", "Fewer")
    tv.pick("Rank order", "Aces low")
    expect(tv.option("In all")).to_contain_text("36 cards")
    assert tv.messages[-1]["rules"]["trumps"] == ["spades", "diamonds", "clubs", "none"]
    assert tv.messages[-1]["deck"]["ranks"][0] == "2"
    tv.pick("Lowest number", "More")
    assert tv.messages[-1]["rules"]["ranks"] is None


def test_a_dealer_who_bids_most_may_change_the_bid_or_lead(store, start):
    rules = {"suits": 2, "ranks": 3, "schedule": [3], "first_lead": "highest_bid", "hook": False}
    room = store("BCDF", "Ana", "Bo", until=dealers_bid, pick=0, must_trump=True, **rules)
    _, dealer = start()
    dealer.enter("BCDF", mover(room))
    dealer.tap("Bid 2")
    expect(dealer(".advice")).to_contain_text("You bid 2, the most. Lead any card")
    assert dealer.layout_faults(".mine button, .status") == []
    dealer.tap("Bid 0")
    expect(dealer(".cards button:enabled")).to_have_count(0)
    dealer.tap("Bid 1")
    dealer.tap(dealer(".cards button:enabled").first)
    expect(dealer(".trick .card")).to_have_count(1)
    expect(dealer(".bids")).to_have_count(0)


def test_the_lobby_takes_formulas_and_explains_house_rules(device, table):
    tv = device(table.address, TV)
    tv.tap("Host")
    tv.pick("A made bid is worth", "Formulas")
    tv.pick("Trumps", "Turn up, or none")
    tv.pick("From hands of", "More")
    tv.type_in("If made", "10 + bids")
    expect(tv("body")).to_contain_text('column 6: "bids" is unknown')
    tv.type_in("If made", "size + bid^2")
    expect(tv.option("A made bid is worth")).to_contain_text("scores 7, 8, 11, 16")
    assert tv.messages[-1]["rules"]["trumps"] == "turn_up_or_none"
    tv.tap("How to play")
    expect(tv("dialog")).to_contain_text("A miss scores -5 * off")
    expect(tv("dialog")).to_contain_text("with 2 cards or more can't make the bids add up")


def test_the_dealer_is_told_why_a_bid_is_barred_and_can_change_a_bid(device, table):
    host = table.visit("host")
    phones = [seated(device, table, host, name) for name in ("Ana", "Bo")]
    host.ask("rules", rules={"players": 2, "schedule": [3]})
    host.ask("start")
    first, dealer = phones if host.board["dealer"] else phones[::-1]
    first.tap("Bid 0")
    expect(dealer.button("Bid 3")).to_be_disabled()
    first.tap("Bid 1")
    expect(dealer(".barred")).to_contain_text("can't bid 2: the others bid 1")
    expect(dealer.button("Bid 2")).to_be_disabled()
    dealer.tap("Bid 3")
    expect(dealer(".advice")).to_contain_text("until the first card is played")
    expect(first(".bids")).to_have_count(0)


def test_the_largest_game_fits_a_tv_and_a_small_phone(device, open_table):
    table = open_table(pace=Pace(0.01))
    tv = device(table.address, TV)
    tv.tap("Host")
    code = tv(".code").inner_text()
    host = table.visit("resume", code=code, token=tv.messages[0]["token"])
    phone = seated(device, table, host, "W" * 24)
    host.ask("rules", rules=LARGEST)
    host.ask("start")
    for _ in ("bid", "card"):
        expect(phone(TURN)).to_be_visible()
        assert len(phone.cards()) == 26
        assert phone(".cards .card").last.bounding_box()["width"] >= 40
        assert phone.layout_faults(".mine button, .status") == []
        assert tv.overflow() == [0, 0]
        phone.move()
    expect(tv(".plate")).to_have_count(16)

    phone.page.close()
    tv.tap("Let a bot play")
    host.until(lambda screen: screen["seats"][0]["bot"])
