import multiprocessing
import os
import signal

import pytest

from runner.aside import Aside


def test_a_killed_helper_leaves_its_work_to_this_process(tmp_path):
    aside, others = Aside(), set(multiprocessing.active_children())
    with aside.started():
        (helper,) = set(multiprocessing.active_children()) - others
        assert aside.call(os.getpid) == helper.pid
        with pytest.raises(FileNotFoundError):  # raised here, and the helper goes on
            aside.call(os.stat, tmp_path / "absent")
        with aside.meanwhile(os.mkdir, tmp_path / "once"):  # a second time would raise
            pass
        assert (tmp_path / "once").is_dir()
        assert aside.call(os.getpid) == helper.pid
        os.kill(helper.pid, signal.SIGKILL)
        assert aside.call(os.getpid) == os.getpid()
        with aside.meanwhile(os.mkdir, tmp_path / "still"):
            pass
        assert (tmp_path / "still").is_dir()
