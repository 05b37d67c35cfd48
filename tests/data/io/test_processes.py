import torch
from support import photos

import classics
from classics.data.io import processes, streamed


def test_worker_processes_cut_the_batches_that_threads_do(monkeypatch):
    photos(red=9, green=9)
    _, data = classics.build("recipe=vit_s16", "model.size=nano", "data=folder", "data.root=photos", "batch_size=10")
    in_threads = [next(batches) for batches in [data.train_batches()] for _ in range(3)]
    monkeypatch.setattr(streamed, "mapped", lambda crop, groups, _ahead: processes.mapped(crop, groups, 2))
    in_processes = [next(batches) for batches in [data.train_batches()] for _ in range(3)]
    torch.testing.assert_close(in_processes, in_threads, rtol=0, atol=0)
