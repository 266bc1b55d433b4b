# A trained ECMAG model learns your comments or your labels. Every run from an ECMAG checkpoint starts from these settings.
validation_fraction: 0.15

# For `--method steps`. The anchored fit has nothing to set.
learning_rate: 1.0e-3
per_device_train_batch_size: 16
lr_scheduler_type: constant
num_train_epochs: 30
early_stopping_patience: 3
# On a few dozen dev comments F1 moves in jumps and ties often, where the loss tells epochs apart.
metric_for_best_model: loss
