# One SLURM task per device, requeued whenever its time runs out.
name: classics
nodes: ${machine.nodes}
tasks_per_node: ${machine.devices}
gpus_per_node: ${if:${equal:${machine.accelerator},cpu},null,${machine.devices}}
cpus_per_task: 4
timeout_min: 240
max_num_timeout: 100
