# The paper's future work: the encoder's layers train with the branches. Other settings are paper.yaml's.
# Add `--encoder_layers 4` for an encoder that two cores can train.
trainable_encoder_layers: 12
encoder_learning_rate: 5.0e-5
learning_rate: 5.0e-4
per_device_train_batch_size: 32
lr_scheduler_type: linear
warmup_steps: 0.1
weight_decay: 0.01
max_grad_norm: 1.0
num_train_epochs: 4
