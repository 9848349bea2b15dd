"""The loss, the layers, the optimizer and what ranks share, against numbers worked by hand."""

import math
import os

import pytest
import torch
import torch.distributed as dist
import torch.multiprocessing

from kachuful_train.distributed import World
from kachuful_train.models import CentredLinear, freeze_centres
from kachuful_train.ppo.losses import policy_terms
from kachuful_train.ppo.optimizer import Soap
from kachuful_train.ppo.update import sampling_chances

ONE = torch.ones(1)
OLD = torch.tensor([[0.5, 0.25, 0.25, 0]]).log()
NEW = torch.tensor([[0.75, 0.125, 0.125, 0]]).log()  # the ratios are 1.5, 0.5 and 0.5


def test_the_clip_binds_only_where_the_ratio_has_moved_the_way_of_the_advantage():
    new, advantages = NEW.clone().requires_grad_(), torch.tensor([[2.0, -3, 1, 0]])
    loss = policy_terms(new, OLD, advantages, 0.2, ONE, ONE).policy_loss
    loss.backward()
    assert loss.item() == pytest.approx(-(1.2 * 2 - 0.8 * 3 + 0.5 * 1))
    assert new.grad[0].tolist() == pytest.approx([0, 0, -0.5, 0])


def test_entropy_kl_and_the_share_clipped_leave_out_illegal_moves():
    terms = policy_terms(NEW, OLD, torch.zeros(1, 4), 0.2, 2 * ONE, ONE)
    assert terms.entropy.item() == pytest.approx(2 * (0.75 * math.log(4 / 3) + 0.25 * math.log(8)))
    assert terms.kl.item() == pytest.approx(0.5 * math.log(2 / 3) + 0.5 * math.log(2))
    assert terms.clipped.item() == pytest.approx(1)
    assert policy_terms(NEW, OLD, torch.zeros(1, 4), 0.6, ONE, ONE).clipped == 0


def test_decisions_are_drawn_by_the_size_of_their_gradients_and_none_is_left_out():
    even, sizes = torch.full([5, 2], 0.5).log(), torch.tensor([0, 1, 2, 4, 100.0])
    chances = sampling_chances(even, torch.stack([sizes, -sizes], 1), entropy=0.1, share=0.35)
    assert chances.tolist() == pytest.approx([0.05, 0.1, 0.2, 0.4, 1], rel=0.02)
    assert sampling_chances(even, torch.zeros(5, 2), entropy=0.1, share=1).tolist() == [1] * 5


@pytest.fixture
def layer():
    layer = CentredLinear(2, 1)
    layer.load_state_dict(layer.state_dict() | {"weight": torch.tensor([[1.0, 10]])})
    return layer


def test_a_centred_layer_takes_off_the_mean_of_the_batches_so_far(layer):
    assert layer(torch.tensor([[1.0, 2], [3, 6]])).flatten().tolist() == [-21, 21]  # less 2, 4
    assert layer(torch.tensor([[4.0, 0]])).item() == 1 - 20  # less 3, 2


def test_a_centre_stays_put_while_playing_or_once_frozen(layer):
    with torch.no_grad():
        assert layer(torch.ones(1, 2)).item() == 11
    freeze_centres(layer)
    assert layer(torch.ones(1, 2)).item() == 11


def test_soap_is_adam_on_a_vector():
    ours, theirs = (torch.nn.Parameter(torch.tensor([1.0, -2, 3])) for _ in range(2))
    for optimizer, weight in (
        (Soap([ours], 0.1), ours),
        (torch.optim.Adam([theirs], 0.1, betas=(0.9, 0.99)), theirs),
    ):
        for _ in range(5):
            optimizer.zero_grad()
            weight.pow(4).sum().backward()
            optimizer.step()
    torch.testing.assert_close(ours, theirs)


def test_soap_is_far_ahead_of_adam_on_correlated_inputs():
    torch.manual_seed(0)
    inputs = torch.randn(256, 8) * torch.logspace(-2, 0, 8) @ torch.linalg.qr(torch.randn(8, 8)).Q
    targets, ours, theirs = inputs @ torch.randn(8, 3), torch.nn.Linear(8, 3), torch.nn.Linear(8, 3)
    theirs.load_state_dict(ours.state_dict())
    soap, adam = Soap(ours.parameters(), 0.05), torch.optim.Adam(theirs.parameters(), 0.05)
    for _ in range(400):
        losses = [(layer(inputs) - targets).square().mean() for layer in (ours, theirs)]
        ours.zero_grad()
        theirs.zero_grad()
        sum(losses).backward()
        soap.step()
        adam.step()
    assert losses[0] < losses[1] / 3


def share(rank, meeting):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", meeting, world_size=2, rank=rank)
    world, layer = World(rank, 2), CentredLinear(2, 1)
    layer.weight.grad = torch.tensor([[[1.0, 2]], [[3, 6]]])[rank]
    layer.bias.grad = torch.tensor([5.0]) if rank else None
    layer.centre += 4 * rank
    world.average_gradients([layer.weight, layer.bias])
    world.average_buffers(layer)
    assert (layer.weight.grad.tolist(), layer.bias.grad.tolist()) == ([[2, 4]], [2.5])
    assert layer.centre.tolist() == [2, 2]
    assert world.broadcast(b"" if rank else b"deal") == b"deal"


def test_ranks_average_gradients_and_centres_and_hear_rank_0(tmp_path):
    meeting = (tmp_path / "meeting").as_uri()
    ranks = torch.multiprocessing.start_processes(share, [meeting], 2, False, start_method="fork")
    while not ranks.join():  # which raises what a rank raised
        pass
    assert [rank.exitcode for rank in ranks.processes] == [0, 0]
