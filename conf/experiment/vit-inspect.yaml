title: What has a trained ViT learned about space?
source: Dosovitskiy et al., "An Image is Worth 16x16 Words" (arXiv 2010.11929), section 4.5, Figs. 6 and 7
about: >-
  A ViT is told nothing about which patches are neighbours. The paper looks inside one, and finds that its position embeddings
  have learned rows and columns, and that its attention starts partly local and grows global, much like a convolutional
  net's receptive field. Its figures are of ViT-L, so the shapes can be compared here, and not the numbers.
departure: >-
  The default weights are the published google/vit-base-patch16-224. The paper judges its figures by eye, so the thresholds
  are ours. Unless eval.photo names one, the photos are scikit-learn's two, by danielbuechele and vultilion (CC BY 2.0).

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
  - {text: Nearby patches have more similar position embeddings., source: "Fig. 7, centre", metric: positions/near_advantage, over: positions, holds: [ViT > 0]}
  - {text: "Positions encode rows and columns: at equal distance, patches in line are more similar.", source: "Fig. 7, centre",
     metric: positions/line_advantage, over: positions, holds: [ViT > 0]}
  - {text: "Some early heads are local, and look under a tenth of the image's side away.", source: "Fig. 7, right",
     metric: attention_distance/nearest, over: images, holds: [ViT < 0.1]}
  - {text: "Other early heads are global, and look over 0.4 of it away. Even attention would give 0.52.", source: "Fig. 7, right",
     metric: attention_distance/farthest, over: images, holds: [ViT > 0.4]}
  - {text: Attention distance grows with depth., source: "Fig. 7, right", metric: attention_distance/growth, over: images, holds: [ViT > 0]}

figures:
  distance:
    caption: After Fig. 7, right. How far each head looks, as the mean over images and patches.
    panels: [{kind: series, rows: [ViT], metrics: [attention_distance/heads, attention_distance/mean], x: Layer, y: Attention distance (pixels)}]
  fig7:
    caption: >-
      After Fig. 7. The patch filters' first 28 principal components (left). Each tile on the right is one position's cosine
      similarity to all positions, from −1 (purple) to 1 (yellow).
    panels:
      - {kind: image, metrics: [patch_filters], rows: [ViT]}
      - {kind: image, metrics: [positions], rows: [ViT]}
  fig6:
    caption: After Fig. 6. Each photo, then the parts of it that reach the output, by attention rollout.
    panels: [{kind: image, metrics: [rollout], rows: [ViT]}]
