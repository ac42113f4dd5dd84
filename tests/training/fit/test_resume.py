import subprocess
import sys
import time

import pytest
import torch

from training.checkpoint import load_model
from training.fit.batches import Batches
from training.fit.distributed import DistributedContext
from training.fit.folder import RunFolder
from training.fit.lugan import LuganStage
from training.fit.recognizer import RecognizerStage
from training.fit.settings import Choices
from training.fit.starting import new_model


def test_a_killed_run_resumes_to_the_same_weights_and_only_with_its_settings(gait_train, tiny, write_dataset, tmp_path):
    data = write_dataset("packed", train=3, test=0)
    command = ["fit", str(data), *tiny, "--steps", "25", "--out"]
    gait_train(*command, tmp_path / "whole")

    run = RunFolder(tmp_path / "killed")
    # The thread count is passed on because it decides the order of sums.
    program = f"import torch; torch.set_num_threads({torch.get_num_threads()}); import training.cli.__main__"
    with subprocess.Popen([sys.executable, "-c", program, *command, run.path, "--save-every", "0"]) as process:
        while not run.latest.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not run.model.exists()

    assert "seed was 0 and is now 1" in gait_train(*command, run.path, "--seed", 1, code=2)
    other = write_dataset("packed", train=4, test=0)
    assert "data was" in gait_train("fit", other, *command[2:], run.path, code=2)
    assert "Resuming recognizer" in gait_train(*command, run.path)
    torch.testing.assert_close(
        load_model(run.path).state_dict(), load_model(tmp_path / "whole").state_dict(), rtol=0, atol=0
    )


@pytest.mark.parametrize("mixed_precision", [False, True])
@pytest.mark.parametrize("kind", [LuganStage, RecognizerStage])
def test_each_stage_goes_on_exactly_from_its_saved_state(kind, mixed_precision, tmp_path):
    settings, context = (
        Choices(people=2, clips=2, window=24).settings([]),
        DistributedContext(torch.device("cpu"), mixed_precision),
    )
    batches = Batches([], settings.config.preparation, settings.recipe, context.device)
    first, second = (kind(new_model(settings), batches, settings.schedule, 0, context) for _ in range(2))
    first.step(0)
    RunFolder(tmp_path).save(first, 1)
    assert RunFolder(tmp_path).restore(second) == 1
    assert [first.step(step) for step in (1, 2)] == [second.step(step) for step in (1, 2)]
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)
