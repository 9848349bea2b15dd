"""Saving matches, and reading them back through the rules."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import kachuful_env
from kachuful_env import BatchEnv, Deal, Match, Record, load_records, save_records
from playing import LARGEST, finish, random_action, random_play, random_rules, refused

SAMPLE = (Path(__file__).parents[1] / "samples/record_v1.jsonl").read_text()
FIXED = (Path(__file__).parents[1] / "samples/record_v3.jsonl").read_text()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.jsonl"


@pytest.fixture
def load(path):
    def records(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return list(load_records(path))

    return records


def test_a_version_1_record_opens_with_its_own_deals_and_is_written_back_the_same(load):
    (record,) = load(SAMPLE)
    assert (record.names, record.match.scores) == (("Asha", "Ben"), [22, 11])
    assert record.match.sheet[0].deal != Match(record.match.rules, seed=7).hand.deal
    assert record.to_text() == SAMPLE


def test_a_version_2_record_says_which_moves_a_stand_in_made(load):
    text = (Path(__file__).parents[1] / "samples/record_v2.jsonl").read_text()
    (record,) = load(text)
    assert record.stand_ins == {(0, 0): "Cy", (1, 0): "easy bot", (1, 2): "easy bot"}
    assert record.to_text() == text


def test_a_version_3_record_goes_on_with_its_fixed_deals(load):
    (record,) = load(FIXED)
    assert record.to_text() == FIXED
    assert finish(record.match).sheet[1].deal == Deal(0, (("7C", "AH"), ("2D", "9C")))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_an_unfinished_match_keeps_its_fixed_deals_at_any_move(load, count):
    rules = {"players": 3, "max_hand": 3, "trumps": "turn_up"}
    deals = [hand.deal for hand in finish(Match(rules, seed=1)).sheet][:count]
    match = Match(rules, seed=2, deals=deals)
    texts = [Record(match).to_text() for _ in random_play(match)]
    assert all(later.startswith(text) for text, later in itertools.pairwise(texts))
    for text in texts[::4]:
        (record,) = load(text)
        assert [h.deal for h in finish(record.match).sheet] == [h.deal for h in match.sheet]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"dealer": 0', '"dealer": 1', "line 3: deal 2: the deal passes to seat 0"),
        ('"deal": [["AD"]', '"deal": [["KD"]', "line 4: this is not the deal that was fixed"),
        ('{"seat": 0, "bid": 0}', FIXED.splitlines()[2], "line 5: deals are fixed before"),
    ],
)
def test_a_fixed_deal_that_cannot_be_dealt_is_refused(load, old, new, message):
    with refused(message):
        load(FIXED.replace(old, new))


def test_matches_under_any_rules_share_a_file_and_come_back_whole(path):
    rule_sets = [*map(random_rules, range(12)), LARGEST]
    matches = [finish(Match(rules, seed=seed)) for seed, rules in enumerate(rule_sets)]
    save_records(path, matches)
    loaded = [record.match for record in load_records(path)]
    assert [(m.rules, m.sheet, m.over) for m in loaded] == [
        (m.rules, m.sheet, True) for m in matches
    ]
    assert next(load_records(path, start=12)).match.rules.players == 16
    with refused("holds only 13 matches"):
        next(load_records(path, start=13))


def test_a_record_only_grows_and_at_any_move_resumes_with_the_seeds_deals(load):
    match, texts = Match(seed=5, number=3, max_hand=3, players=3, trumps="turn_up"), []
    for _ in random_play(match):
        texts.append(Record(match).to_text())
        latest = (match.turn - 1) % 3
        if match.can_change_bid(latest):
            match.change_bid(latest, match.hand.bids[latest])
    assert all(later.startswith(text) for text, later in itertools.pairwise(texts))
    for text in texts:
        (record,) = load(text)
        assert record.to_text() == text
        assert [h.deal for h in finish(record.match).sheet] == [h.deal for h in match.sheet]


def test_a_refused_change_of_bid_is_not_recorded():
    match = Match(seed=0)
    seat = match.turn
    match.move(0)
    with refused("can't bid 9"):
        match.change_bid(seat, 9)
    assert "changed" not in Record(match).to_text()


def test_a_file_cut_anywhere_gives_the_moves_before_the_cut(load, caplog):
    for end in range(SAMPLE.index("\n"), SAMPLE.index('"7C"}'), 7):
        (record,) = load(SAMPLE[:end])
        whole = [line for line in SAMPLE[:end].splitlines() if "seat" in line and "}" in line]
        assert [line for line in record.to_text().splitlines() if "seat" in line] == whole
        assert not record.match.over
    assert len(load(SAMPLE + SAMPLE[:50] + "\n")) == 1
    assert "is cut short in line 17" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"card": "10C"', '"card": "AH"', 'line 13: seat 0 can\'t play "AH": it must follow suit'),
        ('"card": "AD"', '"card": "KD"', 'line 6: seat 0 can\'t play "KD": it does not hold that'),
        ('"bid": 2', '"bid": 1', "line 11: seat 0 can't bid 1: the dealer may not"),
        ('1, "card": "9C"', '0, "card": "AH"', "line 12: it is seat 1's turn, not seat 0's"),
        ('0, "bid": 1, "ch', '1, "bid": 1, "ch', "line 4: seat 1 can't change a bid now"),
        ('"card": "AD"', '"bid": "AD"', 'line 6: "AD" is not a bid'),
        ('"changed"', '"chnged"', 'line 4: "chnged" is unknown; did you mean "changed"?'),
        ('["6S"]', '["AD"]', "line 2: AD is dealt twice"),
        ('[["AD"], ["6S"]]', "7", "line 2: the deal must list each seat's cards"),
        ('"dealer": 0', '"dealer": 1', "line 9: the deal passes to seat 0"),
        ('"hand": 2', '"hand": 3', "line 9: this is hand 2, not 3"),
        ('"diamonds"', '"clubs"', "line 9: the trump is diamonds by the rules"),
        ("[22, 11]", "[22, 99]", "line 16: the rules give the scores [22, 11]"),
        ('{"seat": 1, "card": "6S"}\n', "", "line 7: hand 1 is scored before it is played out"),
        (SAMPLE.splitlines()[8], "", "line 10: hand 2 has not been dealt"),
        ("[22, 11]}", '[22, 11]}\n{"seat": 0, "bid": 0}', "line 17: the match is over"),
        ('"card": "6S"}', '"card": "6', "line 7: not valid JSON"),
        ('"version": 1', '"version": 4', "line 1: format version 4 is newer"),
        ('"card": "AD"', '"card": "AD", "by": 7', "line 6: a stand-in's name must be a text"),
        ('"players": 2', '"players": 20', "line 1: rules: players: should be less"),
        ('"Asha", ', "", "line 1: names must be 2 texts"),
        pytest.param("Asha", "A" * 300_000, "line 1: is longer than the limit", id="long"),
        (SAMPLE.splitlines()[0], "", "line 2: a record starts with"),
        (SAMPLE, "\n", "is empty"),
    ],
)
def test_a_fault_is_named_by_its_line(load, old, new, message):
    assert SAMPLE.count(old) == 1
    with refused(f"match.jsonl: {message}"):
        load(SAMPLE.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_reads_the_same_however_it_was_saved(load, encoding):
    untidy = SAMPLE.lower().replace('"seat"', '"Seat "').replace("\n", " \r\n\r\n")
    assert load(untidy, encoding)[0].match.sheet == load(SAMPLE)[0].match.sheet


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [
        *itertools.product(["utf-8", "utf-8-sig", "utf-16"], ["\n", "\r\n", "\r"]),
        *itertools.product(["cp1252"], ["\n", "\r\n"]),
        ("mac-roman", "\r"),
    ],
)
def test_records_joined_end_to_end_keep_their_names(path, encoding, ending):
    path.write_bytes(SAMPLE.replace("Asha", "Zoë").replace("\n", ending).encode(encoding) * 2)
    assert [record.names[0] for record in load_records(path)] == ["Zoë", "Zoë"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("first", ["Asha", "Zoë", "ÉÈ"])
def test_a_name_in_a_later_record_comes_back_whatever_the_first_holds(load, first, encoding):
    records = load(SAMPLE.replace("Asha", first) + SAMPLE.replace("Asha", "Søren"), encoding)
    assert [record.names[0] for record in records] == [first, "Søren"]


@pytest.mark.parametrize("after", [b"", b"\n", bytes(500)], ids=["end", "newline", "zeros"])
def test_a_file_cut_inside_a_letter_keeps_its_earlier_names(path, caplog, after):
    text = SAMPLE.replace("Asha", "आशा")
    path.write_bytes((text + text[: text.index("शा")]).encode()[:-1] + after)
    assert [record.names for record in load_records(path)] == [("आशा", "Ben")]
    assert "is cut short in line 17" in caplog.text


def test_a_file_too_large_to_hold_is_refused_unread(path):
    with path.open("wb") as file:
        file.truncate(2**32 + 1)  # a hole, which takes no room
    with refused("is larger than the limit"):
        next(load_records(path))


@pytest.mark.parametrize("letter", ["क", "🂡", "\xa0", "\u2028", "\x01", "\ud800", "\U000e0041"])
def test_the_longest_names_at_the_largest_table_come_back(path, letter):
    record = Record(Match(LARGEST), [letter * 1000] * 16)
    save_records(path, record)
    assert next(load_records(path)).names == record.names
    assert (letter in path.read_text("utf-8")) == letter.isprintable()


def test_saving_replaces_a_file_only_when_told_to(path):
    path.write_text("precious")
    with refused("already exists"):
        save_records(path, Match())
    with refused("a record is made from a Match"):
        save_records(path, [Match(), "nonsense"], overwrite=True)
    assert [each.read_text() for each in path.parent.iterdir()] == ["precious"]
    save_records(path, Match(seed=4), overwrite=True)
    assert next(load_records(path)).match.seed == 4


def test_the_pettingzoo_environments_match_can_be_saved(path):
    env, rng = kachuful_env.env(max_hand=3), np.random.default_rng(0)
    env.reset(seed=1)
    while not env.match.over:
        env.step(random_action(env.last()[0]["action_mask"], rng))
    save_records(path, env.match)
    assert next(load_records(path)).match.sheet == env.match.sheet


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_recording_batch_gives_each_tables_match_at_every_step(skip_forced):
    rules = [{"players": 2, "max_hand": 2}, {"max_hand": 6}]
    batch = BatchEnv(rules, seed=3, skip_forced=skip_forced, record=True)
    rng = np.random.default_rng(0)
    for turn in range(130):
        legal = batch.views().legal()
        step = batch.play((rng.random(legal.shape) * legal).argmax(axis=1))
        for row, view in enumerate(batch.views()):
            assert (batch.match(row).view(), batch.match(row).over) == (view, step.done[row])
        batch.reset(step.done, seed=turn)


def test_a_batch_says_what_a_record_needs():
    with refused("record=True"):
        BatchEnv().match(0)
    with refused('needs episode="match"'):
        BatchEnv(episode="hand", record=True)
