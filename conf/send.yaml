# Compress an image with a DDPM.
weights: null      # a run folder or hf:REPO
model:
  _target_: null   # weights of your own model load only if you name its class here

image: null
bytes: 110         # the most that the file may take, with its header
out: null          # null is the image's name, ending in .bits

machine: {accelerator: auto, fastpath: true}
