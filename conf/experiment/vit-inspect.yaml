title: What has a trained ViT learned about space?
paper: ViT
source: Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), section 4.5, Figs. 6 and 7
about: >-
  A ViT is told nothing about which patches are neighbours. The paper looks inside one, and finds that its position embeddings
  have learned rows and columns, and that its attention starts partly local and grows global, much like a convolutional
  net's receptive field. Its figures are of ViT-L, so the shapes can be compared here, and not the numbers.
departure: >-
  The default weights are the published google/vit-base-patch16-224. The paper judges its figures by eye, so the thresholds
  are ours. Unless eval.photo names one, the photos are scikit-learn's two, by danielbuechele and vultilion (CC BY 2.0).
revised: After a first run, the two claims on positions lost their p-values, since the positions of one table are not independent, and got a threshold of 0.1.

set: [recipe=published, "weights=hf:google/vit-base-patch16-224", data.test_size=128,
      "measure=[patch_filters,positions,attention_distance,rollout]"]
seeds: [0]
columns: [positions/line_advantage, positions/near_advantage, attention_distance/nearest, attention_distance/farthest, attention_distance/growth]

rows:
  ViT: {set: []}

budgets:
  paper: {cost: 2 minutes, set: [data=imagenet]}
  short: {cost: 1 minute, departure: "Unless data= says otherwise, attention is measured on enlarged CIFAR-10 images."}
  demo:  {cost: 30 seconds, set: [data=digits, data.test_size=16]}
  smoke: {set: [data=digits, data.test_size=2]}

claims:
  - {text: "A ViT learns which patches are near: neighbours' position embeddings are more similar than others', by over 0.1 in cosine.", source: "Fig. 7, centre",
     answer: "It has learned the grid: the position embeddings of neighbouring patches are more similar than others, by {ViT} in cosine.",
     metric: positions/near_advantage, over: positions, dependent: true, holds: [ViT > 0.1]}
  - {text: "A ViT learns rows and columns: at equal distance, the position embeddings of patches in line are more similar, by over 0.1.", source: "Fig. 7, centre",
     metric: positions/line_advantage, over: positions, dependent: true, holds: [ViT > 0.1]}
  - {text: "Some attention heads of the early layers are local, and look under a tenth of the image's side away.", source: "Fig. 7, right",
     metric: attention_distance/nearest, over: images, holds: [ViT < 0.1]}
  - {text: "Some attention heads of the early layers are global, and look over 0.4 of the image's side away. Uniform attention would give 0.52.", source: "Fig. 7, right",
     metric: attention_distance/farthest, over: images, holds: [ViT > 0.4]}
  - {text: The distance over which a ViT attends grows with depth., source: "Fig. 7, right",
     answer: "Its attention reaches further with depth, by {ViT} of the image's side from the early layers to the late.",
     metric: attention_distance/growth, over: images, holds: [ViT > 0]}

figures:
  distance:
    caption: After Fig. 7, right. How far each head looks, as the mean over images and patches.
    panels: [{kind: series, rows: [ViT], metrics: [attention_distance/heads, attention_distance/mean], x: Layer, y: Attention distance (pixels)}]
  fig7:
    caption: >-
      After Fig. 7. The patch filters' first 28 principal components, and the position embeddings. Each tile is one position's cosine
      similarity to all positions, from −1 (purple) to 1 (yellow).
    panels:
      - {kind: image, metrics: [patch_filters], rows: [ViT], title: Patch filters}
      - {kind: image, metrics: [positions], rows: [ViT], title: Similarity of positions, x: Patch column, y: Patch row}
  fig6:
    caption: After Fig. 6. Each photo, then the parts of it that reach the output, by attention rollout.
    panels: [{kind: image, metrics: [rollout], rows: [ViT], column_labels: [Photo, Attention, Photo, Attention]}]
