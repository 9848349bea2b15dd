"""People who come and go during a match."""

import pytest

from kachuful_app.table import Pace
from tabling import assert_no_hidden_card, play_out, record_of, to_move


def names(page):
    page.settle()
    return [seat["name"] for seat in page.screen["seats"]]


def let_in(table, host, name, wish):
    late = table.visit("join", code=host.code, name=name)
    assert late.ask("ask", wish=wish) == ""
    assert host.ask("answer", name=name, wish=wish, granted=True) == ""
    late.settle()
    return late


@pytest.fixture
def still(open_table):
    """A table whose bots never get round to moving."""
    return open_table(pace=Pace(1000))


def test_a_latecomer_gets_a_bots_cards_only_with_the_hosts_consent(still):
    host, _ = still.room("Ana", players=3)
    late = still.visit("join", code=host.code, name="Cy")
    late.ask("ask", wish=2)
    assert (late.screen["phase"], late.mine) == ("waiting", None)
    assert "can't ask" in late.ask("answer", name="Cy", wish=2, granted=True)
    host.ask("answer", name="Cy", wish=1, granted=True)
    assert names(late) == ["Ana", "Asha", "Bruno"]
    host.ask("answer", name="Cy", wish=2, granted=True)
    assert names(late) == ["Ana", "Asha", "Cy"]
    assert late.mine["cards"] == list(record_of(still, host).match.hand.deal.hands[2])


def test_a_latecomer_who_is_refused_is_told_so_even_after_sleeping(still):
    host, *_ = still.room("Ana", "Bo")
    late = still.visit("join", code=host.code, name="Cy")
    host.ask("answer", name="Cy", wish="next", granted=False)
    assert "said not now" in late.expect("refused")["message"]
    assert "said not now" in still.visit("resume", code=host.code, token=late.token).refusal


@pytest.mark.parametrize("wish", [0, 1, 3, -1, True, "2", None])
def test_only_a_seat_that_is_nobodys_can_be_asked_for(still, wish):
    host, _ = still.room("Ana", players=3)
    let_in(still, host, "Bo", 1)
    late = still.visit("join", code=host.code, name="Cy")
    assert late.ask("ask", wish=wish) != ""
    assert late.screen["latecomers"][0]["wish"] is None


def test_a_seat_goes_to_one_of_two_who_ask(still):
    host, _ = still.room("Ana", players=3)
    slow = still.visit("join", code=host.code, name="Cy")
    slow.ask("ask", wish=2)
    let_in(still, host, "Di", 2)
    host.ask("answer", name="Cy", wish=2, granted=True)
    assert names(slow) == ["Ana", "Asha", "Di"]
    assert slow.screen["phase"] == "waiting"


def test_a_name_never_moves_to_another_row_during_a_match(still):
    host, _ = still.room("Ana", players=4)
    let_in(still, host, "asha", 2)
    assert names(host) == ["Ana", "Asha", "asha 2", "Chitra"]
    still.stop()
    still.start()
    host = still.visit("resume", code=host.code, token=host.token)
    let_in(still, host, "Bruno", 1)
    let_in(still, host, "Chitra", 3)
    assert names(host) == ["Ana", "Bruno 2", "asha 2", "Chitra"]
    host.ask("end")
    host.ask("start")
    assert names(host) == ["Ana", "asha", "Bruno", "Chitra"]


def test_someone_who_left_has_their_name_again_only_in_their_own_seat(still):
    host, ana, bo = still.room("Ana", "Bo", players=3)
    for phone in (ana, bo):
        phone.send("leave")
        phone.expect("refused")
    let_in(still, host, "Ana", 2)
    let_in(still, host, "Bo", 1)
    assert names(host) == ["Ana", "Bo", "Ana 2"]


def test_the_next_match_seats_everyone_who_was_waiting(table):
    host, ana = table.room("Ana", schedule=[1])
    waiting = let_in(table, host, "Bo", "next")
    unanswered = table.visit("join", code=host.code, name="Cy")
    play_out(ana)
    waiting.settle()
    assert_no_hidden_card(waiting.messages, record_of(table, host).match, None)
    table.visit("join", code=host.code, name="Di")
    host.settle()
    assert [each["admitted"] for each in host.screen["latecomers"]] == [True, True, True]
    host.ask("start")
    assert names(waiting) == names(unanswered) == ["Ana", "Bo", "Cy", "Di"]
    assert waiting.screen["phase"] == unanswered.screen["phase"] == "playing"


def test_a_latecomer_is_refused_if_the_next_deal_could_not_include_them(still):
    host, *_ = still.room("Ana", "Bo", schedule=[26])
    assert "full under its rules" in still.visit("join", code=host.code, name="Cy").refusal


def test_a_bot_plays_on_for_someone_who_leaves_and_the_record_says_so(table):
    host, ana, bo = table.room("Ana", "Bo", schedule=[2])
    for _ in range(2):
        to_move([ana, bo]).move()
    assert "while playing" in host.ask("remove", name="Ana")
    ana.send("leave")
    ana.expect("refused")
    bo.until(lambda screen: screen["vacancies"] == [0])
    play_out(bo)
    record = record_of(table, host)
    places = [2 + n for n, (seat, _) in enumerate(record.match.hand.plays) if seat == 0]
    assert record.stand_ins == {(0, place): "medium bot" for place in places}
    assert (bo.screen["seat"], names(bo)) == (1, ["Ana", "Bo"])


def test_a_restart_keeps_who_took_over_and_their_moves_stay_theirs(table):
    host, ana = table.room("Ana", schedule=[1, 1])
    late = let_in(table, host, "Cy", 1)
    while (phone := to_move([ana, late])).board["number"] == 0:
        phone.move()
    table.stop()
    table.start()
    back = table.visit("resume", code=host.code, token=late.token)
    assert (back.screen["seat"], names(back)) == (1, ["Ana", "Cy"])
    record = record_of(table, host)
    assert record.names == ("Ana", "Asha (medium)")
    assert set(record.stand_ins.values()) == {"Cy"}


def test_a_match_ended_early_keeps_its_scores_and_takes_no_more_moves(table):
    host, *phones = table.room("Ana", "Bo", schedule=[1, 3], scoring="tricks_plus_ten")
    while (phone := to_move(phones)).board["number"] == 0:
        phone.move()
    host.ask("end")
    phone.move(0)
    table.stop()
    table.start()
    screen = table.visit("resume", code=host.code, token=phone.token).screen
    assert (screen["phase"], screen["board"]["bids"]) == ("over", [None, None])
    assert screen["board"]["scores"] == record_of(table, host).match.scores != [0, 0]
