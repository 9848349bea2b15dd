"""In a browser, nobody loses a card, a rule or a match by accident."""

import pytest
from playwright.sync_api import expect

from browsing import MOVES, PHONE, SIDEWAYS, TV
from playing import LARGEST
from tabling import dealers_bid, mover, the_end

LOW = {"width": 640, "height": 300}
FULL_HD = {"width": 1920, "height": 1080}
CROWD = [f"Krishnakumar Venkatesh{number}" for number in range(16)]
NINES_HIGH = "2 3 4 5 6 7 8 Q K 10 A J 9"
GAP_TO_A_MOVE = """(hint, moves) => {
  const a = hint.getBoundingClientRect();
  const boxes = [...document.querySelectorAll(moves)].map((move) => move.getBoundingClientRect());
  return Math.min(...boxes.map((b) => Math.hypot(
    Math.max(0, a.left - b.right, b.left - a.right), Math.max(0, a.top - b.bottom, b.top - a.bottom)
  )));
}"""


def test_a_tap_that_misses_hint_by_a_fingers_width_makes_no_move(store, start):
    rooms = [
        store("BBBB", "Ana", "Bo", until=dealers_bid, schedule=[13]),
        store("CCCC", "Ana", "Bo", until=lambda s: s.place == (0, 2), schedule=[13]),
    ]
    _, phone = start()
    for room in rooms:
        phone.enter(room.code, mover(room))
        for size in (PHONE, *SIDEWAYS, LOW, TV):
            phone.resize(size)
            assert phone.button("Hint").evaluate(GAP_TO_A_MOVE, MOVES) >= 30, size


def test_an_unfinished_match_stays_first_on_the_home_page(start):
    _, phone = start()
    phone.tap("Play alone")
    phone.tap("Start")
    held = phone.cards()
    code = phone("main").get_attribute("data-room")
    for number in range(20):
        phone.hold("BBBB", f"lobby {number}")
    phone.go("")
    expect(phone(".tickets button").first).to_contain_text(code)
    phone.tap("10 more")
    expect(phone(".tickets button")).to_have_count(13)
    phone.tap(phone(".tickets button").first)
    assert phone.cards() == held


def test_the_trick_comes_back_into_sight_on_your_turn(store, start):
    room = store("BBBB", *CROWD, until=lambda s: s.place == (0, 30), **LARGEST)
    table, phone = start()
    phone.enter("BBBB", CROWD[(room.sitting.turn + 1) % 16])
    phone(".plate").last.scroll_into_view_if_needed()
    assert phone.layout_faults(".trick .card") != []
    table.visit("resume", code="BBBB", token=mover(room)).move()
    expect(phone(".status")).to_contain_text("Your turn")
    assert phone.layout_faults(".trick .card, .status") == []


def test_the_host_sees_every_total(store, start):
    rules = {"rank_order": NINES_HIGH, "hook": False, "scoring": "ten_plus_bid"}
    store("BBBB", *CROWD, **rules)
    store("CCCC", *CROWD, until=lambda s: s.place == (1, 20), schedule=[1, 2])
    store("DDDD", *CROWD, until=the_end, schedule=[1] * 19)
    _, tv = start(TV)
    for code in ("BBBB", "CCCC", "DDDD"):
        tv.enter(code)
        for size in (FULL_HD, TV):
            tv.resize(size)
            assert tv.layout_faults(".total") == [], (code, size)


def test_no_card_is_cut_off_on_a_low_screen(store, start):
    rooms = [
        store(code, "Ana", "Bo", until=dealers_bid, pick=0, schedule=[size])
        for code, size in (("BBBB", 5), ("CCCC", 12), ("DDDD", 26))
    ]
    _, phone = start(LOW)
    for room in rooms:
        phone.enter(room.code, mover(room))
        assert phone.layout_faults(".mine button") == [], room.code


def test_a_phone_lists_the_trump_rule_and_keeps_an_unusual_rank_order_in_sight(store, start):
    said = {
        "BBBB": (None, "Trumps go in turn: spades, diamonds, clubs, hearts."),
        "CCCC": ("turn_up", "A card is turned up to name trumps."),
        "DDDD": (["hearts"], "Trumps are always hearts."),
        "FFFF": (["none"], "There are no trumps."),
    }
    for code, (trumps, _) in said.items():
        store(code, "Ana", until=None, trumps=trumps)
    room = store("GGGG", "Ana", "Bo", until=lambda s: s.place == (2, 3), rank_order=NINES_HIGH)
    _, phone = start()
    for code, (_, sentence) in said.items():
        phone.enter(code, "Ana")
        expect(phone(".rules")).to_contain_text(sentence)

    phone.enter("GGGG", mover(room))
    for size in (TV, LOW, PHONE):
        phone.resize(size)
        expect(phone(".reminder")).to_have_text(f"Low to high: {NINES_HIGH}.")
        assert phone.layout_faults(".reminder") == []
    phone.tap("Menu")
    expect(phone("dialog .rules")).to_contain_text("Trumps go in turn")
    phone.tap("How to play")
    expect(phone("dialog")).to_contain_text("beats every card of the other suits")


def test_a_penalty_costs_points_with_or_without_its_sign(start):
    _, phone = start()
    phone.tap("Play alone")
    phone.pick("A made bid is worth", "House rules")
    for text, cost in (("-5", 5), ("\N{MINUS SIGN}6", 6), ("7", 7)):
        phone.type_in("Off, per trick missed", text)
        expect(phone.option("A made bid is worth")).to_contain_text(f"A miss costs {cost} for")
    phone.type_in("Off, per trick missed", "5²")
    expect(phone(".refusal")).to_contain_text('not "5²"')


def test_the_focus_is_on_the_first_move_after_a_reload(store, start):
    room = store("BBBB", "Ana", "Bo")
    _, screen = start(TV)
    screen.enter("BBBB", mover(room))
    screen.page.reload()
    expect(screen(MOVES).first).to_be_focused()


def test_a_tap_in_the_instant_of_waking_counts(store, start):
    room = store("BBBB", "Ana", "Bo")
    _, phone = start()
    phone.enter("BBBB", mover(room))
    wake_and_tap = "bid => { document.dispatchEvent(new Event('visibilitychange')); bid.click(); }"
    phone.button("Bid 1").evaluate(wake_and_tap)
    expect(phone(".advice")).to_contain_text("You bid 1.")


@pytest.mark.parametrize(("search", "way_in"), [("", "Play alone"), ("?room=BBBB", "Join")])
def test_the_home_page_leads_with_one_way_in(start, search, way_in):
    _, phone = start()
    phone.go(search)
    expect(phone(".primary")).to_have_text(way_in)
    expect(phone(".doors button").first).to_have_text(way_in)


def test_the_host_answers_latecomers_while_the_qr_code_shows(store, start, device):
    store("BBBB", "Ana", "Bo")
    table, tv = start(TV)
    tv.enter("BBBB")
    tv.tap("Room BBBB")
    phone = device(f"{table.address}/?room=BBBB")
    phone.join("Cy")
    expect(tv(".request")).to_be_visible()
    assert tv.layout_faults(".request button, .invitation img") == []
    assert tv.accessibility_faults() == []
    tv.tap("Not now")
    expect(phone("#toast")).to_contain_text("The host said not now.")
    phone.join("Cy")
    tv.tap("Let in")
    expect(phone(".lobby")).to_contain_text("You have a seat in the next match.")
