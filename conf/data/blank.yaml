_target_: classics.data.blank.Blank  # ImageNet's shapes and no content, for counting a net's parameters and work
