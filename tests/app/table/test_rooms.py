"""The table as its pages see it, over real sockets."""

import json
import socket
import threading
import time

import httpx
import pytest
import segno
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kachuful_app.table import Pace
from kachuful_app.table.bots import Bots
from kachuful_app.table.limits import MAX_MESSAGE_BYTES
from kachuful_app.table.wording import LABELS
from kachuful_env import Rules
from kachuful_env.rules import Formulas, Scoring
from playing import LARGEST
from remembering import DIARIST
from tabling import PATIENCE, assert_no_hidden_card, is_asked, play_out, record_of, to_move

FOREVER = Pace(bot=1000)


def bid_all(phones):
    while (phone := to_move(phones)).board["bidding"]:
        phone.move()
    return phone


@pytest.mark.parametrize(
    "rules",
    [{"players": 3, "trumps": "turn_up", "schedule": [3, 2]}, LARGEST | {"schedule": [2, 1]}],
    ids=["turn_up", "largest"],
)
def test_no_message_holds_a_card_that_its_page_may_not_see(table, rules):
    host, phone = table.room("Ana", **rules)
    phone.until(is_asked)
    phone.send("hint")
    phone.expect("hint")
    play_out(phone)
    host.until(lambda screen: screen["phase"] == "over")
    match = record_of(table, host).match
    assert host.board["scores"] == match.scores
    assert host.board["winners"] == match.winners
    assert_no_hidden_card(host.messages, match, None)
    assert_no_hidden_card(phone.messages, match, 0)
    with pytest.raises(AssertionError):
        assert_no_hidden_card(phone.messages, match, 1)


def test_a_move_out_of_turn_changes_nothing(table):
    host, *phones = table.room("Ana", "Bo")
    mover = to_move(phones)
    step = mover.board["step"]
    phones[1 - mover.screen["seat"]].move(0)
    assert "can't ask" in host.ask("move", step=step, move=0)
    assert to_move(phones).board["step"] == step


def test_a_double_tap_plays_one_card_even_when_it_is_the_same_seats_turn_again(table):
    _, *phones = table.room("Ana", "Bo", schedule=[26], decks=8)
    last = None
    while (phone := to_move(phones)) is not last:
        last, step = phone, phone.board["step"]
        phone.move()
    before = phone.screen
    phone.ask("move", step=step, move=phone.mine["legal"][0])
    assert phone.screen == before


@pytest.mark.parametrize("move", [4, -1, True, "AS", "", 10**30])
def test_an_illegal_bid_is_refused_and_changes_nothing(table, move):
    _, *phones = table.room("Ana", "Bo")
    phone = to_move(phones)
    assert "can't bid" in phone.move(move)
    assert phone.board["bids"] == [None, None]


def test_a_bid_can_change_until_the_next_is_made_and_the_hook_holds_for_the_new_one(table):
    _, *phones = table.room("Ana", "Bo")
    first = to_move(phones)
    first.move(0)
    assert first.ask("change_bid", step=first.board["step"], move=1) == ""
    dealer = to_move(phones)
    assert dealer.mine["legal"] == [0, 1, 3]
    dealer.move(0)
    assert dealer.mine | {"cards": []} == {"cards": [], "legal": [0, 1, 3], "changing": True}
    step = dealer.board["step"]
    assert "too late" in first.ask("change_bid", step=step, move=0)
    assert "add up" in dealer.ask("change_bid", step=step, move=2)
    assert dealer.ask("change_bid", step=step, move=3) == ""
    to_move(phones).move()
    assert "too late" in dealer.ask("change_bid", step=step, move=0)
    assert sorted(dealer.board["bids"]) == [1, 3]


def test_a_finished_trick_stays_up_and_holds_play(open_table):
    _, *phones = open_table(pace=FOREVER).room("Ana", "Bo")
    bid_all(phones).move()
    to_move(phones).move()
    phones[0].settle()
    winner = phones[phones[0].board["trick_winner"]]
    winner.settle()
    winner.move(winner.mine["cards"][0])
    assert (len(winner.board["trick"]), len(winner.mine["cards"])) == (2, 2)
    assert winner.board["turn"] is None


def test_a_bot_pauses_before_it_moves(open_table):
    _, phone = open_table(pace=FOREVER).room("Ana", players=2)
    if is_asked(phone.screen):
        phone.move()
    time.sleep(0.3)
    phone.settle()
    assert phone.board["bids"][1] is None


def test_a_token_gets_its_seat_back_and_nothing_else_does(table):
    host, ana, _ = table.room("Ana", "Bo")
    ana.socket.close()
    assert "has that name" in table.visit("join", code=host.code, name="Ana").refusal
    stranger = table.visit("host")
    for token in ("", "guess", "\ud800", stranger.token):
        assert "no longer" in table.visit("resume", code=host.code, token=token).refusal
    assert table.visit("resume", code=host.code, token=ana.token).mine == ana.mine
    assert table.visit("resume", code=host.code, token=host.token).screen["host"]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "start"},
        {"type": "lobby"},
        {"type": "end"},
        {"type": "answer", "name": "Ana", "wish": "next", "granted": True},
        {"type": "rules", "rules": {"players": 5}},
        {"type": "level", "level": "easy"},
        {"type": "hints", "allowed": False},
        {"type": "remove", "name": "Ana"},
        {"type": "hand_over", "seat": 0},
    ],
    ids=lambda message: message["type"],
)
def test_only_the_host_runs_the_room(table, message):
    _, phone = table.room("Ana", start=False)
    phone.socket.send(json.dumps(message))
    assert "can't ask" in phone.settle()[0]


def test_the_host_hands_only_an_absent_seat_to_a_bot_and_only_a_tap_takes_it_back(table):
    host, ana, bo = table.room("Ana", "Bo")
    assert "absent" in host.ask("hand_over", seat=1)
    bo.socket.close()
    host.until(lambda screen: screen["seats"][1]["away"])
    assert host.ask("hand_over", seat=1) == ""
    play_out(ana)
    back = table.visit("resume", code=host.code, token=bo.token)
    assert back.screen["seats"][1] == {"name": "Bo", "person": "Bo", "away": False, "bot": True}
    back.ask("reclaim")
    assert back.screen["seats"][1] == {"name": "Bo", "person": "Bo", "away": False, "bot": False}


def test_a_player_who_lets_the_turn_go_by_counts_as_absent_and_can_reclaim_the_seat(open_table):
    host, *phones = open_table(pace=Pace(1000, stalled=0)).room("Ana", "Bo")
    seat = host.board["turn"]
    host.until(lambda screen: screen["seats"][seat]["away"])
    host.ask("hand_over", seat=seat)
    assert "Take your seat back" in phones[seat].move(0)
    phones[seat].ask("reclaim")
    assert phones[seat].move(0) == ""
    assert phones[seat].board["bids"][seat] == 0


def test_play_again_deals_one_new_match_and_keeps_the_old_record(table):
    host, phone = table.room("Ana", schedule=[1])
    play_out(phone)
    host.send("start")
    host.ask("start")
    assert host.screen["phase"] == "playing"
    assert record_of(table, host, 1).match.over
    assert sorted(path.stem[-1] for path in table.folder.glob("*.jsonl")) == ["1", "2"]


def test_one_person_plays_alone_with_one_token(table):
    solo = table.visit("solo")
    assert "one player" in table.visit("join", code=solo.code, name="Bo").refusal
    solo.ask("rules", rules={"schedule": [2]})
    solo.ask("start")
    play_out(solo)
    assert [seat["bot"] for seat in solo.screen["seats"]] == [False, True, True, True]


def test_a_hint_is_a_legal_move_unless_the_host_turns_hints_off(table):
    host, *phones = table.room("Ana", "Bo")
    phone = bid_all(phones)
    phone.send("hint")
    assert phone.expect("hint")["move"] in phone.mine["legal"]
    host.ask("hints", allowed=False)
    assert "hints off" in phone.ask("hint")


def test_the_table_grows_to_sixteen_people_and_no_further(table):
    host = table.visit("host")
    joined = [table.visit("join", code=f" {host.code.lower()} ", name=f"P{n}") for n in range(17)]
    assert [each.screen["seat"] for each in joined[:16]] == list(range(16))
    assert "full" in joined[16].refusal
    assert "each needs a seat" in host.ask("rules", rules={"players": 15})


def test_a_removed_player_is_sent_away_and_the_others_move_up(table):
    host, ana, bo = table.room("Ana", "Bo", start=False)
    host.ask("remove", name="Ana")
    assert "no longer" in ana.expect("refused")["message"]
    assert bo.until(lambda screen: screen["seat"] == 0)["seats"][0]["name"] == "Bo"


def test_a_preset_replaces_its_own_options_and_keeps_the_rest(table):
    host, _ = table.room("Ana", start=False, players=6, hook=False)
    host.ask("rules", rules={"preset": "traditional"})
    assert len(host.screen["hand_sizes"]) == 15
    assert host.screen["rules"]["hook"] is False
    assert "at most 8" in host.ask("rules", rules={"schedule": [9]})
    host.ask("start")
    assert "during a match" in host.ask("rules", rules={"players": 2})


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"target_score": "max_hand"}, 'First to: must be a whole number, not "max_hand".'),
        ({"scoring": {"per_miss": "x"}}, 'Off, per trick missed: must be a whole number, not "x".'),
        ({"scoring": {"if_made": "1 / 0"}}, "If made: "),
        ({"schedule": [27]}, "Hand sizes: a hand size must be"),
        ({"trumps": ["stars"]}, "Trumps: the deck has no stars; add them to Extra suits."),
    ],
)
def test_an_error_names_an_option_as_the_lobby_does(table, rules, reason):
    assert table.visit("host").ask("rules", rules=rules).startswith(reason)


def test_a_page_is_sent_every_option_even_at_its_default(table):
    assert set(table.visit("host").screen["rules"]) == set(Rules.model_fields)


def test_every_option_has_a_name_for_errors():
    assert set(LABELS) == {*Rules.model_fields, *Scoring.model_fields, *Formulas.model_fields}


def test_refused_text_holds_up_the_start_until_it_is_mended_or_overruled(table):
    host, phone = table.room("Ana", start=False, players=4)
    host.ask("rules", rules={"schedule": ["20"]}, box="schedule", text="20")
    host.ask("rules", rules={"target_score": "many"}, box="target_score", text="many")
    host.ask("rules", rules={"hook": False})
    assert list(host.screen["refusals"]) == ["schedule", "target_score"]
    assert "can't start yet. Hand sizes: " in host.ask("start")
    host.ask("rules", rules={"decks": 2})
    assert "can't start yet. First to: " in host.ask("start")
    phone.settle()
    assert phone.screen["refusals"] == {}
    host.ask("rules", rules={"target_score": None})
    assert host.ask("start") == ""
    assert host.board["size"] == 20


def test_a_bot_has_moved_once_before_the_lobby_closes(open_table, monkeypatch):
    with Bots() as bots:
        moved = threading.Event()
        monkeypatch.setattr(bots._bots["montecarlo"], "move", lambda view: moved.set())
        host = open_table(bots=bots).visit("host")
        assert not moved.is_set()
        host.ask("level", level="montecarlo")
        assert moved.wait(PATIENCE)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("  प्रिया  શાહ ", "प्रिया શાહ"),
        ("<b>Ana</b>", "<b>Ana</b>"),
        ("\x1bAna\u202e\n\ud800", "Ana"),
        ("👩\u200d🚀", "👩\u200d🚀"),
    ],
)
def test_a_name_keeps_its_script_and_loses_control_characters(table, typed, shown):
    host, _ = table.room(typed)
    assert host.screen["seats"][0]["name"] == record_of(table, host).names[0] == shown


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (" \u200b", "Type a name"),
        ("\u3164\u2800", "Type a name"),
        ("\uffa0\u115f \u200d\ufe0f\u034f", "Type a name"),
        ("x" * 25, "at most 24"),
        ("ANA", "that name"),
        ("Ana\u2800", "that name"),
    ],
)
def test_a_blank_long_or_taken_name_is_refused(table, name, reason):
    host, _ = table.room("Ana", start=False)
    assert reason in table.visit("join", code=host.code, name=name).refusal


def test_a_page_cannot_name_a_bot_of_its_own(table, tmp_path):
    host = table.visit("host")
    for level in (f"cmd:touch {tmp_path / 'ran'}", "checkpoints/easy.onnx", "montecarlo:9999"):
        assert "is unknown" in host.ask("level", level=level)
    assert host.screen["level"] == "medium"
    assert not (tmp_path / "ran").exists()


def test_a_bot_with_a_memory_has_a_fresh_one_for_each_seat_of_a_room(open_table, diaries, caplog):
    with Bots([f"diarist={DIARIST}"]) as bots:
        host, phone = open_table(bots=bots).room("Ana", start=False, players=3, schedule=[2, 3])
        host.ask("level", level="diarist")
        host.ask("start")
        phone.settle()
        play_out(phone)
    assert sorted((diary.seat, len(diary.hands)) for diary in diaries) == [(1, 2), (2, 2)]
    assert caplog.text == ""


def test_a_bot_named_at_the_start_is_offered_and_one_that_fails_is_covered_for(open_table, caplog):
    with Bots(["Quitter=cmd:true"]) as bots:
        opened = open_table(bots=bots)
        host, phone = opened.room("Ana", start=False)
        assert host.ask("level", level="quitter") == ""
        host.ask("start")
        phone.settle()
        play_out(phone)
    assert "plays in its place" in caplog.text
    assert set(record_of(opened, host).stand_ins.values()) == {"heuristic bot"}
    assert "cmd:" not in json.dumps(host.messages)


@pytest.mark.parametrize("text", ["", "{", "[]", "[" * 4000, '{"type": {}}', '{"type": "move"}'])
def test_a_malformed_message_gets_an_error_and_the_connection_lives(table, text):
    host = table.visit("host")
    host.socket.send(text)
    assert len(host.settle()) == 1


def test_a_message_past_the_size_limit_closes_the_connection(table):
    host = table.visit("host")
    host.socket.send(" " * (MAX_MESSAGE_BYTES + 1))
    with pytest.raises(ConnectionClosed, match="1009"):
        host.receive()


def test_messages_past_the_rate_limit_are_ignored(open_table):
    host = open_table(messages_a_second=0).visit("host")
    host.send("hints", allowed=False)
    assert "are ignored" in host.receive()["message"]


def test_connections_that_never_finish_a_request_are_dropped_and_pages_are_not(open_table):
    table = open_table(request_seconds=1)
    host = table.visit("host")
    links = [socket.create_connection(("127.0.0.1", table.port), PATIENCE) for _ in range(2)]
    with links[0] as silent, links[1] as halting:
        halting.sendall(b"GET / HTTP/1.1\r\n")
        assert silent.recv(1) == halting.recv(1) == b""
    assert host.ask("hints", allowed=False) == ""


def test_a_silent_connection_is_dropped(open_table):
    with pytest.raises(ConnectionClosed):
        open_table(greeting_seconds=0.01).socket().recv(PATIENCE)


@pytest.mark.parametrize(
    ("limit", "reason"), [("rooms", "limit of 2 rooms"), ("new_rooms_a_minute", "Wait a minute")]
)
def test_rooms_are_limited(open_table, limit, reason):
    table = open_table(**{limit: 2})
    first, second, third = (table.visit("host").refusal for _ in range(3))
    assert first is second is None
    assert reason in third


def test_guessing_codes_stops_joins_but_not_a_return_to_ones_seat(open_table):
    table = open_table(failed_joins_a_minute=2)
    host, ana = table.room("Ana", start=False)
    for _ in range(2):
        assert "No room" in table.visit("join", code="AAAA", name="Bo").refusal
    assert "Too many" in table.visit("join", code=host.code, name="Bo").refusal
    assert table.visit("resume", code=host.code, token=ana.token).screen["seat"] == 0


def test_the_oldest_tab_makes_way_past_the_limit(open_table):
    table = open_table(tabs=1)
    host = table.visit("host")
    table.visit("resume", code=host.code, token=host.token)
    assert "tabs" in host.expect("refused")["message"]


def test_another_site_cannot_reach_the_table_through_a_browser(table):
    with pytest.raises(InvalidStatus, match="403"):
        table.socket(origin="http://elsewhere.example")
    renamed = httpx.get(table.address, headers={"Host": "elsewhere.example"}, trust_env=False)
    assert renamed.status_code == 403


def test_the_qr_code_holds_the_tables_address_and_the_room(table, tmp_path):
    link = segno.make_qr(f"{table.address}/?room=BCDF")
    link.save(tmp_path / "qr.svg", light="white", omitsize=True)
    served = httpx.get(f"{table.address}/qr/BCDF", trust_env=False, timeout=PATIENCE)
    assert served.content == (tmp_path / "qr.svg").read_bytes()


def test_fifty_rooms_play_at_once(table):
    rooms = [table.visit("solo") for _ in range(50)]
    for solo in rooms:
        solo.send("rules", rules={"schedule": [1]})
        solo.send("start")
    for _ in ("bid", "card"):
        for solo in rooms:
            solo.until(lambda screen: screen["board"] and is_asked(screen))
            assert solo.move() == ""
    for solo in rooms:
        solo.until(lambda screen: screen["phase"] == "over")
    assert all(record_of(table, solo).match.scores == solo.board["scores"] for solo in rooms)
