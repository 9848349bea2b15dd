"""The unit in which networks and rewards measure points, so that any scoring's are about 1."""

import torch
from torch import Tensor

from kachuful_env import BatchEnv
from kachuful_env.engine import Floats, PublicRecord, Records, kernel, points, subkernel
from kachuful_env.envs import table_records
from kachuful_train.features.arrays import as_array


@subkernel
def point_unit(table: PublicRecord) -> int:
    """The size of a small bid's points: 11 under the named scorings, or nearly."""
    made = max(abs(points(table, 0, 0)), abs(points(table, 1, 1)))
    return max(made, abs(points(table, 0, 1)), abs(points(table, 1, 0)), 1)


def point_units(env: BatchEnv) -> Tensor:
    units = torch.empty(len(env))
    _fill_units(table_records(env), as_array(units))
    return units


@kernel
def _fill_units(tables: Records, units: Floats) -> None:
    for row in range(len(tables)):
        units[row] = point_unit(tables[row])
