# What `classics tour` runs and tells: one experiment for each paper, at its demo budget.
title: From LeNet to diffusion
opening: >-
  In 1998, LeNet-5 read handwritten digits with convolutions, pooling and gradient descent. All the parts of a modern vision net were
  there, in 60,000 weights. Each of the eight papers below removed one obstacle between that net and today's, and each has one small
  experiment here, which ran on this machine.
closing: >-
  These nets are tiny and trained for seconds, so a verdict here shows an idea at work, and is weak evidence about the paper's own nets.
  The command “classics list” names the larger experiments, up to the papers' full recipes.

chapters:
  Recognising images:
    - paper: AlexNet
      year: 2012
      idea: Go large, and fight overfitting
      experiment: alexnet-overfitting
      story: >-
        AlexNet was LeNet's design with a thousand times the weights, trained on GPUs and on 1.2 million photos. It won ImageNet's
        contest with a top-5 error of 15.3%, where the runner-up had 26.2%. A net of that size can learn its training images by
        heart, so it needed dropout and random crops.
    - paper: VGG
      year: 2014
      idea: Go deep, with small kernels
      experiment: vgg-filters
      story: >-
        AlexNet mixed kernels of several sizes. VGG kept only the smallest useful one, 3×3, and stacked it up to 19 layers deep.
        Two such layers see as far as one 5×5 layer, with fewer weights and one more non-linearity.
    - paper: GoogLeNet
      year: 2014
      idea: Spend less on each layer
      experiment: inception-reductions
      story: >-
        Depth was costly: VGG-16 has 138 million weights. GoogLeNet runs several kernel sizes side by side, and first thins out
        their inputs with cheap 1×1 layers. It won the contest of 2014 with a ninth of AlexNet's weights.
    - paper: ResNet
      year: 2015
      idea: Let layers learn a change
      experiment: resnet-cifar
      story: >-
        Past about 20 layers, nets got worse, even on their training images. A deeper net could copy a shallower one by doing
        nothing in its further layers, but gradient descent did not find that. A shortcut adds each block's input to its output,
        which makes doing nothing easy. With shortcuts, 152 layers trained.
    - paper: DenseNet
      year: 2016
      idea: Keep every feature
      experiment: densenet-reuse
      story: >-
        A shortcut adds old features to new ones. DenseNet keeps them apart, and hands each layer the outputs of all the earlier
        layers of its block. Nothing has to be learned twice, so the layers can be narrow.
    - paper: ViT
      year: 2020
      idea: Drop the convolution
      experiment: vit-positions
      story: >-
        Every net so far had LeNet's assumption built in, that nearby pixels belong together. The Vision Transformer cuts an image
        into patches and reads them like words. It has to learn even where each patch lies, and given enough images it beats
        convolutional nets.
  Generating images:
    - paper: VAE
      year: 2013
      idea: Learn through the noise
      experiment: vae-digits
      story: >-
        The nets above turn an image into a label. A variational auto-encoder turns a few random numbers, a code, into an image,
        and learns that without labels. An encoder guesses each image's code. Writing its guess as a mean plus scaled noise lets
        ordinary gradients pass through the random draw.
    - paper: DDPM
      year: 2020
      idea: Generate by denoising
      experiment: ddpm-score
      story: >-
        A VAE jumps from code to image in one step, and its images are blurred. A diffusion model climbs the same kind of bound,
        but its encoder only adds noise, in a thousand small steps, and its decoder learns to undo each. Its net gathers the
        story: 3×3 convolutions, shortcuts and attention. Here the data are points in the plane, so that what it learns can be drawn.
