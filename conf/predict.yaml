# Name the likeliest classes of images. A list of weights is an ensemble.
weights: null      # a run folder or hf:REPO
model:
  _target_: null   # weights of your own model load only if you name its class here

images: null       # a file or a folder, or a list of them
top: 5
format: table      # or csv
out: null          # a .csv file; null prints

image_size: null   # null is the weights' own
eval: {crops: null, scales: null, filter: null, square: null}  # null is one view of each image
batch_size: null
machine: {accelerator: auto, precision: auto, fastpath: true}
