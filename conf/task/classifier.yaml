_target_: classics.tasks.classifier.Classifier
