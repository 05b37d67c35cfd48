# Rebuild an image from a bit file, or from any first part of one.
weights: null      # a run folder or hf:REPO
model:
  _target_: null   # weights of your own model load only if you name its class here

bits: null
out: null          # null is the file's name, ending in .received.png

machine: {accelerator: auto, fastpath: true}
