"""The picture of the table."""

import itertools

import numpy as np
import pytest
from PIL import ImageColor

import kachuful_env
from kachuful_env import Match
from kachuful_env.render import picture
from kachuful_env.render.picture import render_picture
from kachuful_env.render.sprites import CARD_SHAPE, SUIT_COLOURS, suit_sprite
from playing import LARGEST, random_play, scripted


def shows(frame, suit):
    return (frame == ImageColor.getrgb(SUIT_COLOURS[suit])).all(axis=2).any()


def test_rgb_array_is_a_frame_that_video_encoders_take():
    env = kachuful_env.env(render_mode="rgb_array")
    env.reset(seed=0)
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((800, 1280, 3), np.uint8)


def test_every_move_changes_the_picture():
    match = Match(seed=0, players=3, max_hand=2, trumps="turn_up")
    frames = [render_picture(match).tobytes() for _ in random_play(match)]
    assert len({*frames, render_picture(match).tobytes()}) == len(frames) + 1


def test_a_hands_last_trick_stays_on_the_table_until_the_next_bid():
    options = {"schedule": [1, 1], "extra_suits": ["moons"], "trumps": ["none"]}
    match = scripted("AMo", "2S", moves="1 1 AMo 2S", **options)
    middle = np.s_[180:620]
    assert shows(render_picture(match)[middle], "moons")
    match.move(0)
    assert not shows(render_picture(match)[middle], "moons")


def test_all_eight_suits_show_at_the_largest_table_and_differ_in_shape():
    frame = render_picture(Match(LARGEST, seed=0))
    assert [suit for suit in SUIT_COLOURS if not shows(frame, suit)] == []
    assert len({suit_sprite(suit, 24).getchannel("A").tobytes() for suit in SUIT_COLOURS}) == 8


@pytest.mark.parametrize("cards", [1, 7, 26])
def test_seats_and_played_cards_stay_in_the_frame_and_never_overlap(cards):
    for players in range(2, 17):
        places, ring = picture._places(players, cards), picture._played_width(players)
        boxes = [place[:4] for place in places]
        boxes += [(p.card_x, p.card_y, ring + 10, ring * CARD_SHAPE + 10) for p in places]
        assert len(places) == players
        assert all(abs(x) + w / 2 < 640 and abs(y) + h / 2 < 400 for x, y, w, h in boxes)
        for (x, y, w, h), (x2, y2, w2, h2) in itertools.combinations(boxes, 2):
            assert abs(x - x2) >= (w + w2) / 2 or abs(y - y2) >= (h + h2) / 2, players
        assert min(picture._grid(place, cards)[0] for place in places) >= 20
