"""What a thumb, a keyboard and a small screen do to the table, in a browser."""

import contextlib

from playwright.sync_api import expect

from browsing import MOVES, PHONE, SIDEWAYS, TURN, TV
from kachuful_app.table import Pace
from playing import LARGEST
from tabling import Relay, dealers_bid, mover, the_end

FAMILY = ["Grandma Jo", "Krishnakumar", "Krishnaben", "Sam"]
ACES_LOW = "A 2 3 4 5 6 7 8 9 10 J Q K"


def sent(phone):
    """Have the page note what it asks of its room, and return a way to get the types."""
    phone.page.evaluate("""() => {
      const send = WebSocket.prototype.send;
      window.sent = [];
      WebSocket.prototype.send = function (text) {
        const { type, heartbeat: greeting } = JSON.parse(text);
        if (!greeting) sent.push(type);
        send.call(this, text);
      };
    }""")
    return lambda: phone.page.evaluate("() => sent.splice(0)")


def test_a_second_tap_does_nothing_to_whatever_is_drawn_next(store, start):
    bidding = store("BBBB", "Ana", "Bo", until=dealers_bid, schedule=[7])
    leading = store("CCCC", "Ana", "Bo", until=lambda s: s.place == (0, 2), schedule=[26], decks=2)
    store("DDDD", "Ana", "Bo", "Cy", until=None)
    _, phone = start()
    messages = sent(phone)

    phone.double_tap(phone.button("Play alone"), phone(".settings"))
    assert messages() == []
    phone.double_tap(phone.option("Seats").get_by_label("More"), phone("output >> text=5"))
    expect(phone.option("Seats")).to_contain_text("6")  # The one button that is meant to repeat.

    phone.enter("BBBB", mover(bidding))
    messages()
    phone.double_tap(phone.button("Bid 5"), phone(".bid[aria-pressed=true]"))
    assert messages() == ["move"]

    phone.enter("DDDD")
    messages()
    phone.double_tap(phone.button("Remove Ana"), phone(".guests >> text=Medium bot"))
    assert messages() == ["remove"]

    phone.hold("CCCC", mover(leading), mover(leading), playing=True)
    phone.go("")
    # Moved to where a card will be.
    phone(".tickets").evaluate("nav => { nav.style.cssText = 'position: fixed; bottom: 130px' }")
    phone.double_tap(phone(".tickets button").first, phone(TURN))
    assert messages() == []
    assert phone(".card:hover:enabled").count() == 1


def test_a_hint_shows_every_moves_figures_and_goes_with_its_position(store, start):
    rooms = [store(code, "Ana", "Bo", until=dealers_bid, schedule=[3]) for code in ("BBBB", "CCCC")]
    table, phone = start()
    dealer = mover(rooms[0])
    phone.enter("BBBB", dealer)
    phone.tap("Hint")
    expect(phone(".advice")).to_contain_text("Master would bid 1.")
    expect(phone(".figures")).to_have_text(["87%18.0", "84%16.0", "81%14.0"])
    assert phone.accessibility_faults() == []

    phone.enter("CCCC", dealer)
    expect(phone("[data-hint]")).to_have_count(0)
    phone.tap("Hint")
    expect(phone("[data-hint] b")).to_have_text("1")
    other = table.visit("resume", code="CCCC", token="Ana" if dealer == "Bo" else "Bo")
    other.ask("change_bid", step=other.board["step"], move=2)
    expect(phone.button("Bid 1")).to_be_disabled()
    expect(phone("[data-hint], .figures")).to_have_count(0)


def test_start_waits_for_a_refused_option_and_no_page_is_a_dead_end(start):
    _, phone = start()
    phone.tap("Play alone")
    phone.page.get_by_label("First to").fill("25 points")
    phone.tap("Start")
    reason = 'First to: must be a whole number, not "25 points".'
    expect(phone("#toast")).to_contain_text(reason)
    expect(phone(".refusal")).to_have_text(reason)
    assert phone.accessibility_faults() == []
    phone.page.get_by_label("First to").fill("25")
    phone.tap("Start")
    expect(phone(".progress")).to_contain_text("first to 25")

    phone.tap("Menu")
    phone.tap("Home")
    for code in ("BBBB", "CCCC", "DDDD"):
        phone.hold(code, code, "Grandma Jo")
    phone.go("?room=DDDD")
    expect(phone("#toast")).to_contain_text("That room has closed")
    expect(phone.page.get_by_label("Room code")).to_have_value("")
    expect(phone(".tickets button")).to_have_count(3)
    assert phone.accessibility_faults() == []
    for size in (PHONE, *SIDEWAYS):
        phone.resize(size)
        assert phone.layout_faults(".home button") == []


def test_start_fits_on_a_hosts_phone_while_nobody_has_joined(start):
    _, phone = start()
    phone.tap("Host")
    expect(phone(".tabs")).to_contain_text("Waiting for someone to join")
    assert phone(".tabs").evaluate("row => row.scrollWidth - row.clientWidth") == 0


def test_unusual_rules_are_said_in_the_lobby_and_at_the_first_deal(store, start):
    rules = {"rank_order": ACES_LOW, "extra_suits": "moons", "decks": 2, "hook": False}
    store("BBBB", "Ana", "Bo", until=None, scoring="ten_plus_bid", **rules)
    store("CCCC", "Ana", "Bo")
    table, phone = start()
    phone.enter("BBBB", "Ana")
    said = ["Aces are low", "moons", "2 decks", "may bid anything", "10, 11, 12, 13"]
    expect(phone(".rules strong")).to_contain_text(said)
    assert phone.layout_faults(".rules li") == []
    table.visit("resume", code="BBBB", token="host").ask("start")
    for words in said:
        expect(phone(".mat .reminder")).to_contain_text(words)
        expect(phone("#news")).to_contain_text(words)
    assert phone.layout_faults(".reminder, .mine button") == []
    phone.enter("CCCC", "Ana")
    expect(phone(".reminder")).to_have_count(0)


def test_a_match_is_played_by_keyboard_and_told_to_a_screen_reader(device, table):
    solo = device(table.address, TV)
    solo.tap("Play alone")
    solo.list_hands("2")
    solo.tap("Start")
    for move in range(3):
        expect(solo(f"{MOVES}:focus")).to_be_visible()
        step = solo(TURN).get_attribute("data-step")
        solo.page.keyboard.press("ArrowRight")
        if move == 1:
            assert solo.accessibility_faults() == []
            ring = solo(":focus").evaluate("node => getComputedStyle(node).outlineStyle")
            assert ring == "dashed"
        solo.page.keyboard.press("Enter")
        expect(solo(f'.mine[data-step="{step}"]')).to_have_count(0)
    expect(solo(".result")).to_be_focused()
    told = solo("#news").text_content()
    for words in ("You hold the", "Your turn to bid", "Asha bids", "You play the", "You score"):
        assert words in told
    assert (told.count(" the trick."), told.count("Bruno plays the")) == (2, 2)
    assert solo("h1").inner_text() in told


def test_the_hand_and_every_name_are_in_sight_upright_and_sideways(store, start, monkeypatch):
    wordiest = (
        "This may spoil Priya's 3, and Priya is your nearest rival. It gives up 12.5 points, "
        "but for the match the two are too close to call: 20% to win, against 20%."
    )
    monkeypatch.setattr("kachuful_agents.arena.advice._why", lambda *_: wordiest)
    rooms = [
        store("BBBB", *FAMILY, until=dealers_bid, pick=0, preset="traditional"),
        store("CCCC", *FAMILY, until=lambda s: s.place == (2, 7), preset="traditional"),
        store("DDDD", *FAMILY, until=dealers_bid, pick=0, schedule=[13]),
    ]
    _, phone = start()
    for room in rooms:
        phone.enter(room.code, mover(room))
        phone.tap("Hint")
        expect(phone(".advice")).to_contain_text(wordiest)
        for size in (*SIDEWAYS, TV, PHONE):
            phone.resize(size)
            in_sight = ".mine button, .plate, .trick .card, .sheet .name"
            assert phone.layout_faults(in_sight) == [], size


def test_the_largest_hand_is_in_sight_on_every_screen(store, start):
    names = [f"Player {number}" for number in range(16)]
    rooms = [
        store("BBBB", *names, until=dealers_bid, pick=0, **LARGEST),
        store("CCCC", *names, until=lambda s: s.place == (0, 31), **LARGEST),
    ]
    _, phone = start()
    for room in rooms:
        phone.enter(room.code, mover(room))
        for size in (*SIDEWAYS, TV, PHONE):
            phone.resize(size)
            assert phone.layout_faults(".mine button, .status") == [], size


def test_a_result_shows_every_hand_its_buttons_and_the_way_in(store, start):
    store("BBBB", *FAMILY, until=the_end, pick=0, preset="traditional")
    store("CCCC", *FAMILY, *"EFGH", until=the_end, scoring={"made": 0}, schedule=[1])
    _, screen = start(TV)
    for code, cells in (("BBBB", 4 * 19), ("CCCC", 8)):
        screen.enter(code)
        expect(screen(".invitation .code")).to_have_text(code)
        for size, in_sight in ((PHONE, "nav button"), (TV, "nav button, td, img")):
            screen.resize(size)
            assert screen(".made, .missed").count() == cells
            assert screen.layout_faults(in_sight) == []
    expect(screen("h1")).to_have_text("8 players share the win!")
    assert screen.accessibility_faults() == []


def test_a_latecomer_takes_over_and_leaves_and_an_early_end_shows_the_scores(store, start, device):
    room = store("BBBB", "Ana", until=lambda s: s.place == (2, 0), players=3)
    table, tv = start(TV)
    tv.enter("BBBB")
    phone = device(f"{table.address}/?room=BBBB")
    phone.join("Cy")
    phone.tap(phone("text=Take over from Bruno"))
    expect(tv(".request")).to_contain_text("Cy asks to take over from Bruno.")
    assert phone.accessibility_faults() == tv.accessibility_faults() == []
    tv.tap("Let in")
    assert phone.cards() == room.sitting.match.view(2).hand
    for button in ("Menu", "Leave", "Leave now"):
        phone.tap(button)
    expect(phone(".home")).to_be_visible()
    expect(tv('[data-seat="2"]')).to_contain_text("Bot")
    for button in ("Room BBBB", "End the match", "End it"):
        tv.tap(button)
    totals = sorted(room.sitting.match.scores, reverse=True)
    expect(tv(".result .total")).to_have_text(list(map(str, totals)))


def test_a_review_shows_the_costliest_moves_and_gives_the_record(store, start):
    room = store("BBBB", *FAMILY, until=the_end, schedule=[2, 5, 3], hook=False)
    table, phone = start()
    phone.enter("BBBB", "Sam")
    phone.tap("Review my play")
    worst = phone(".lesson").first
    expect(worst).to_contain_text("You bid 5. Master would bid 0.")
    expect(worst.locator(".cost")).to_have_text("\N{MINUS SIGN}10.0 points")
    expect(worst.locator(".cards .card")).to_have_count(5)
    expect(phone(".chart polyline")).to_have_count(4)
    assert phone.layout_faults(".chart svg") == []
    assert phone.accessibility_faults() == []

    table.visit("resume", code="BBBB", token="host").ask("start")
    expect(phone(".mine")).to_be_attached()
    with phone.page.expect_download() as download:
        phone.tap("Download the record")
    assert download.value.path().read_text() == room.sitting.record.to_text()


def test_a_line_that_goes_silent_is_noticed_at_both_ends_and_mended(store, open_table, device):
    store("BBBB", "Ana", "Bo")
    table = open_table(pace=Pace(1000), ping_seconds=2)
    with contextlib.closing(Relay(table)) as relay:
        phone = device(relay.address)
        phone.page.clock.install()
        phone.enter("BBBB", "Ana")
        host = table.visit("resume", code="BBBB", token="host")
        relay.silent = True
        host.until(lambda screen: screen["seats"][0]["away"])
        assert host.ask("hand_over", seat=0) == ""
        phone.page.clock.fast_forward(8000)
        expect(phone("#offline")).to_be_visible()
        relay.silent = False
        expect(phone(".advice")).to_contain_text("A bot is playing for you.")
        expect(phone("#offline")).to_be_hidden()
        phone.tap("Take my seat back")
        host.until(lambda screen: not screen["seats"][0]["bot"])
