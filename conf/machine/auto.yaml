accelerator: auto        # cuda where there is one, else mps, else cpu
devices: 1               # per run and node; more than one means DDP
nodes: 1
precision: auto          # bf16 where it is native, fp16 on older GPUs, else fp32
micro_batch: null        # examples per device and pass; gradients accumulate up to batch_size
threads: null            # per process; null shares the cores among the runs
compile: auto            # auto compiles long runs on a CPU; on a GPU, true replays the step as a CUDA graph
fastpath: true           # false leaves every layer to plain torch
checkpoint_seconds: 60
