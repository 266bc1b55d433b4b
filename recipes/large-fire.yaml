# `large` learns a task of thousands of rows, such as a FIRE 2021 split, in all its layers. It needs a GPU.
model_name_or_path: large
trainable_encoder_layers: 12
low_rank: 32
encoder_learning_rate: 4.0e-4
learning_rate: 5.0e-4
per_device_train_batch_size: 128
per_device_eval_batch_size: 512
lr_scheduler_type: linear
warmup_steps: 0.06
weight_decay: 0.01
max_grad_norm: 1.0
label_smoothing_factor: 0.03
num_train_epochs: 3
# The rate falls to nothing, so the last step is the best.
load_best_model_at_end: false
